#include "server/replies.hpp"

#include "base/error_names.hpp"

namespace troupe::server {
namespace {

const char* type_for(int status) {
  if (status == 401) return "authentication_error";
  if (status == 403) return "permission_error";
  if (status == 429) return "rate_limit_error";
  return status >= 500 ? "server_error" : "invalid_request_error";
}

}  // namespace

Json json_of(const HttpError& error) {
  const auto or_null = [](const char* text) { return text ? std::optional(text) : std::nullopt; };
  return Json::object({{"message", error.what()},
                       {"type", type_for(error.status)},
                       {"param", or_null(error.param)},
                       {"code", or_null(error.code)}});
}

Reply json_reply(const Json& json, int status) {
  return {status, "application/json", json.text() + '\n'};
}

Reply events_reply(std::string events) {
  return {.content_type = "text/event-stream; charset=utf-8",
          .body = std::move(events),
          .goes_on = true};
}

std::string event_of(const Json& json) { return "data: " + json.text() + "\n\n"; }

HttpError http_error(const Error& error) {
  constexpr std::array statuses{400, 503, 429, 504, 503, 500};  // In the order of the codes.
  return {statuses.at(static_cast<int>(error.code())), error.what(), nullptr,
          base::name_of(error.code())};
}

Reply error_reply(const HttpError& error) {
  Reply reply = json_reply(Json::object({{"error", json_of(error)}}), error.status);
  if (error.status == 401) reply.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (error.status == 429) reply.headers.emplace_back("Retry-After", "1");
  if (error.status == 503) reply.headers.emplace_back("Retry-After", "5");
  if (error.status == 504) reply.headers.emplace_back("x-should-retry", "false");
  return reply;
}

Reply error_event(const HttpError& error) {
  return {.body = event_of(Json::object({{"error", json_of(error)}}))};
}

}  // namespace troupe::server
