#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "speech/hub/http.hpp"
#include "speech/hub/hub_settings.hpp"
#include "troupe/models.hpp"

namespace troupe::speech {

/// Five times the largest Whisper in float32.
inline constexpr std::uint64_t max_download_bytes = std::uint64_t{32} << 30;

struct RemoteFile {
  std::string name;
  std::string commit;  ///< Passes `is_hash`.
  std::string hash;    ///< Passes `is_hash`.
  std::uint64_t size = 0;
};

/// Where a download's bytes go.
class DownloadTarget {
 public:
  virtual ~DownloadTarget() = default;

  virtual std::uint64_t size() const = 0;
  virtual void append(std::string_view bytes) = 0;
  virtual void clear() = 0;
};

/// Asks the hub about the files of one repository, and tries again after failures that may pass.
class HubClient {
 public:
  HubClient(HubSettings settings, std::string repository, DownloadObserver observer);

  const HubSettings& settings() const { return settings_; }

  /// Nothing if the hub has no such repository, revision or file.
  std::optional<RemoteFile> describe(const std::string& revision, const std::string& file) const;
  /// Goes on from what `target` holds until it has the file's size. The bytes are not checked.
  void download(const RemoteFile& file, DownloadTarget& target) const;
  /// Tells the observer. Throws an `Error` with `ErrorCode::stopped` if it asks to stop.
  void report(const RemoteFile& file, std::uint64_t bytes_done) const;

 private:
  HttpRequest request_for(const std::string& revision, const std::string& file) const;
  std::optional<RemoteFile> describe_once(const std::string& revision,
                                          const std::string& file) const;
  void download_once(const RemoteFile& file, DownloadTarget& target) const;
  void retry(const RemoteFile& file, const std::function<void()>& attempt,
             const std::function<std::uint64_t()>& bytes_done) const;

  HubSettings settings_;
  std::string repository_;
  DownloadObserver observer_;
};

}  // namespace troupe::speech
