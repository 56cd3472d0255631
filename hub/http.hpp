#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "troupe/error.hpp"

namespace troupe::hub {

/// A failure that another attempt may not meet.
class TransientError : public Error {
 public:
  explicit TransientError(const std::string& message)
      : Error(ErrorCode::model_unavailable, message) {}
};

struct HttpHead {
  int status = 0;
  std::map<std::string, std::string> fields;  ///< By their names in lower case.
  /// From `Retry-After`, which may give seconds or a date. Nothing unless that lies ahead.
  std::optional<std::chrono::seconds> retry_after;

  /// Empty if the field is absent.
  std::string field(const std::string& name) const {
    const auto found = fields.find(name);
    return found == fields.end() ? std::string() : found->second;
  }
  bool is_redirect() const { return status / 100 == 3 && fields.contains("location"); }
};

/// Any of the callbacks may throw, which ends the request and passes the exception on.
struct HttpRequest {
  std::string url;
  std::string bearer_token;  ///< Sent only to the scheme, host and port of `url`.
  std::string ca_bundle;
  std::uint64_t first_byte = 0;
  /// The request fails once this passes without a further kibibyte of body.
  std::chrono::milliseconds stall_timeout{};

  /// Sees every response, redirects too. Returning false ends the request without an error.
  std::function<bool(const HttpHead&)> on_head;
  /// Takes the last response's body. Without it, the method is HEAD.
  std::function<void(std::string_view)> on_body;
  /// Called at least once a second.
  std::function<void()> on_wait;
};

/// Follows redirects, but never from HTTPS to HTTP. Throws `Error` or `TransientError`.
void perform(const HttpRequest& request);

/// Escapes everything in a URL's path but its slashes.
std::string escape_path(std::string_view path);

}  // namespace troupe::hub
