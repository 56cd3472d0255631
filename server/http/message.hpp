#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Requests and replies as plain values, so that only the connection needs Beast.
namespace troupe::server {

using Clock = std::chrono::steady_clock;
using Headers = std::vector<std::pair<std::string, std::string>>;

struct RequestHead {
  std::string method;
  std::string path;   ///< Decoded, so any bytes.
  std::string query;  ///< As it was sent.
  Headers headers;    ///< With names in lower case.
  std::optional<std::uint64_t> body_bytes;
  std::string peer;  ///< Its address.
  bool reached_loopback = false;
  Clock::time_point arrival;

  /// The first of that name, or else empty.
  std::string_view header(std::string_view name) const {
    for (const auto& [own, value] : headers) {
      if (own == name) return value;
    }
    return {};
  }
};

/// A whole reply, or a part of a stream. Of a later part only the body counts, and the headers of
/// the last, which become trailers.
struct Reply {
  int status = 200;
  std::string content_type;
  std::string body;
  Headers headers;
  bool goes_on = false;
  /// Closes the connection with the body unfinished, which is how bare sound tells of an error.
  bool breaks_off = false;
  /// A client may read sound only as fast as it plays, so `client_timeout` counts from this time.
  Clock::time_point may_be_read_until;
};

/// Ends a request with an error in OpenAI's shape.
class HttpError : public std::runtime_error {
 public:
  HttpError(int status, const std::string& message, const char* param = nullptr,
            const char* code = nullptr)
      : std::runtime_error(message), status(status), param(param), code(code) {}

  int status;
  const char* param;
  const char* code;
};

/// Nothing was sent, or the caller cancelled.
inline constexpr int client_closed_request = 499;

}  // namespace troupe::server
