#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "hub/http.hpp"
#include "troupe/error.hpp"

// What the hub says in the header fields of its answers.
namespace troupe::hub {

/// Five times the largest Whisper in float32.
inline constexpr std::uint64_t max_download_bytes = std::uint64_t{32} << 30;

[[noreturn]] inline void throw_unavailable(const std::string& cause) {
  throw Error(ErrorCode::model_unavailable, cause);
}

struct RemoteFile {
  std::string name;
  std::string commit;  ///< Passes `is_hash`.
  std::string hash;    ///< Passes `is_hash`.
  /// At most `max_download_bytes`. Some mirrors tell it only with the content, or never.
  std::optional<std::uint64_t> size;
};

/// Gathers what the answers to one HEAD request, and to its redirects, say of a file.
class FileDescription {
 public:
  /// For a redirect or a 200. Returns whether the redirect must be followed to learn more.
  bool take(const HttpHead& head);
  /// Throws an `Error` if the description cannot be trusted.
  RemoteFile file(const std::string& name) const;

 private:
  std::string commit_;
  std::string etag_;
  std::string size_;
};

/// The size of the whole file, if an answer to a GET with status 200 or 206 states it. Throws an
/// `Error` for one that is no number, or beyond the limit.
std::optional<std::uint64_t> whole_size(const HttpHead& head);

/// How long a refusal tells its client to wait, in `RateLimit` or else `Retry-After`.
std::optional<std::chrono::seconds> wait_asked(const HttpHead& head);

/// Such as "HTTP 401 (Invalid credentials)", with the hub's own words cut short and made printable.
std::string refusal_text(const HttpHead& head);

}  // namespace troupe::hub
