#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "models/pocket/shape.hpp"

namespace troupe::speech {

/// How a model wants its text written.
struct PocketTextRules {
  std::map<char32_t, std::string> replacements;  ///< For characters that it has never seen.
  bool starts_with_capital = true;
  bool ends_with_stop = true;
  bool pads_short_text = false;
};

/// A YAML file of Pocket TTS's makers. Its places are paths, or hf://OWNER/NAME/FILE@COMMIT.
struct PocketConfig {
  std::filesystem::path file;  ///< What complaints name.
  std::string weights;         ///< With Mimi's encoder. One of these two may be empty.
  std::string weights_without_cloning;
  std::string tokenizer;

  pocket::Shape shape;
  PocketTextRules text;
  float temperature = 0;
  float end_threshold = 0;
  std::optional<int> frames_after_end;
};

inline constexpr std::string_view hub_scheme = "hf://";

inline std::string hub_place(std::string_view repository, std::string_view file,
                             std::string_view commit) {
  return std::string(hub_scheme)
      .append(repository)
      .append("/")
      .append(file)
      .append("@")
      .append(commit);
}

/// Throws an `Error` that names `file` and the key at fault.
PocketConfig parse_pocket_config(const std::string& yaml, const std::filesystem::path& file);

}  // namespace troupe::speech
