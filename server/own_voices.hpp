#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "troupe/server_config.hpp"

namespace troupe::server {

/// The recordings that callers have added as voices, in a folder for each `Caller::owner`. The
/// files are all of its state, so a copy serves as well on another thread. A name that a caller
/// gives reaches the disk only if it passes `is_name`. Its members throw `HttpError`.
class OwnVoices {
 public:
  struct Voice {
    std::string name;
    std::int64_t created_at = 0;
  };
  using Recording = std::function<std::vector<float>()>;

  explicit OwnVoices(const ServerConfig& config);

  /// Letters, digits, spaces, _ and -, which start with a letter or a digit.
  static bool is_name(const std::string& name);

  /// Sorted by name.
  std::vector<Voice> list(const std::string& owner) const;
  /// What reads the voice, and then throws an `Error` if it has gone. Empty if there is none such.
  Recording find(const std::string& owner, const std::string& name) const;
  /// It waits for the disk. Calls must come one at a time.
  Voice add(const std::string& owner, const std::string& name,
            std::span<const float> recording) const;
  void remove(const std::string& owner, const std::string& name) const;

 private:
  std::filesystem::path file_of(const std::string& owner, const std::string& name) const;

  std::filesystem::path folder_;  // Empty if there is nowhere to keep them.
  int most_for_an_owner_;
};

}  // namespace troupe::server
