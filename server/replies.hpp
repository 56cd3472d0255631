#pragma once

#include "base/json.hpp"
#include "base/shortage.hpp"
#include "server/http/message.hpp"
#include "troupe/error.hpp"

// The shapes that all routes share.
namespace troupe::server {

using base::Json;

Reply json_reply(const Json& json, int status = 200);

/// A part of a stream of server-sent events.
Reply events_reply(std::string events);
std::string event_of(const Json& json);

HttpError http_error(const Error& error);
/// Runs `work`, and gives whatever it throws.
template <class Work>
std::optional<HttpError> error_of(Work work) noexcept {
  try {
    work();
    return std::nullopt;
  } catch (const HttpError& error) {
    return error;
  } catch (const Error& error) {
    return http_error(error);
  } catch (const std::exception& error) {
    if (const char* shortage = shortage_behind(error))
      return http_error({ErrorCode::overloaded, shortage});
    return HttpError(500, error.what(), nullptr, "internal");
  }
}
/// The object that stands under the key "error".
Json json_of(const HttpError& error);
/// With the headers that tell OpenAI's SDK whether and when to try again.
Reply error_reply(const HttpError& error);
/// For a stream that has begun.
Reply error_event(const HttpError& error);

}  // namespace troupe::server
