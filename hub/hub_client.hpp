#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "hub/hub_answer.hpp"
#include "hub/hub_settings.hpp"
#include "troupe/models.hpp"

namespace troupe::hub {

/// The answer to a question about a file.
struct Lookup {
  std::optional<RemoteFile> file;  ///< Nothing after a 404.
  /// The hub said that the revision has no such file. Another 404 may be a proxy's or a mirror's
  /// passing fault, and must not be remembered.
  bool is_absent_for_good = false;
};

/// Where a download's bytes go.
class DownloadTarget {
 public:
  virtual ~DownloadTarget() = default;

  virtual std::uint64_t size() const = 0;
  virtual void append(std::string_view bytes) = 0;
  virtual void clear() = 0;
};

/// Asks the hub about the files of one repository. It tries again after failures that may pass,
/// waits when the hub tells it to, and goes on without a token that the hub refuses.
class HubClient {
 public:
  HubClient(HubSettings settings, std::string repository, DownloadObserver observer);

  const HubSettings& settings() const { return settings_; }

  Lookup look_up(const std::string& revision, const std::string& file);
  /// Goes on from what `target` holds until it has the whole file. The bytes are not checked.
  void download(RemoteFile file, DownloadTarget& target);
  /// Tells the observer. Throws an `Error` with `ErrorCode::stopped` if it asks to stop.
  void report(const RemoteFile& file, std::uint64_t bytes_done, std::string notice = {}) const;

 private:
  HttpRequest request_for(const std::string& revision, const std::string& file) const;
  Lookup look_up_once(const std::string& revision, const std::string& file) const;
  /// Sets the file's size if it had none and the answer tells it.
  void download_once(RemoteFile& file, DownloadTarget& target) const;
  [[noreturn]] void fail_with_refusal(const HttpHead& head) const;
  void retry(const RemoteFile& file, const std::function<void()>& attempt,
             const std::function<std::uint64_t()>& bytes_done);
  void pause(std::chrono::milliseconds length, const RemoteFile& file,
             std::uint64_t bytes_done) const;

  HubSettings settings_;  // Its token is cleared once the hub has refused it.
  std::string repository_;
  DownloadObserver observer_;
  std::string token_refusal_;  // What the hub said then.
};

}  // namespace troupe::hub
