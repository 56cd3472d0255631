#include "server/routes.hpp"

#include <boost/json/serialize.hpp>

#include "server/field_values.hpp"
#include "server/json_fields.hpp"
#include "server/realtime/conversation.hpp"
#include "server/replies.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t largest_secret_request = 32 << 10;

/// What follows `prefix` in a subprotocol that the client offers.
std::optional<std::string> offered(const RequestHead& head, std::string_view prefix) {
  for (std::string_view rest = head.header("sec-websocket-protocol"); !rest.empty();) {
    const std::string_view name = trimmed(take_until(rest, ','));
    if (name.starts_with(prefix)) return std::string(name.substr(prefix.size()));
  }
  return std::nullopt;
}

class Upgrading final : public Handler {
 public:
  explicit Upgrading(Call& call) : call_(call) {
    const RequestHead& head = call.head;
    if (lower_case(head.header("upgrade")) != "websocket")
      throw HttpError(426, "this route takes a WebSocket");
    RealtimeSession session;
    session.set_model(query_value(head.query, "model").value_or(""));
    if (!call.argument.empty()) session.update(object_in(call.argument));
    const bool is_beta = head.header("openai-beta").find("realtime=v1") != std::string_view::npos ||
                         offered(head, "openai-beta.realtime-v1");
    conversation_ = make_realtime_conversation(call, std::move(session), is_beta);
  }

  std::optional<Reply> next(const Wake& /*wake*/) override {
    Reply reply{.status = 101, .goes_on = true};
    call_.outcome.status = reply.status;
    if (offered(call_.head, "realtime") == "")
      reply.headers.emplace_back("Sec-WebSocket-Protocol", "realtime");
    return reply;
  }

  Conversation* conversation() override { return conversation_.get(); }

 private:
  Call& call_;
  std::unique_ptr<Conversation> conversation_;
};

class Issuing final : public Handler {
 public:
  explicit Issuing(Call& call) : call_(call) {}

  void take(std::string_view bytes) override {
    if (body_.size() + bytes.size() > largest_secret_request)
      throw HttpError(413, "the body may have 32 KiB");
    body_ += bytes;
  }

  std::optional<Reply> next(const Wake& /*wake*/) override {
    const auto fields = object_in(body_.empty() ? "{}" : body_);
    const auto* expiry = object_at(fields, "expires_after");
    const int seconds =
        number_of("expires_after.seconds", expiry != nullptr ? text_of(*expiry, "seconds") : "", 10,
                  7200, "a whole number from 10 to 7200");
    const auto* settings = object_at(fields, "session");
    RealtimeSession session;
    if (settings != nullptr) session.update(*settings);
    check_names(call_, session);

    const std::string key = random_id(random_id("ek_"));
    const std::time_t expires_at = std::time(nullptr) + (seconds > 0 ? seconds : 600);
    call_.service.secrets.add(
        key, {expires_at, call_.caller, settings != nullptr ? serialize(*settings) : ""});
    return json_reply(Json::object({{"value", key},
                                    {"expires_at", expires_at},
                                    {"session", session.to_json(call_.own_id, false)}}));
  }

 private:
  Call& call_;
  std::string body_;
};

}  // namespace

void identify_for_realtime(Call& call) {
  if (const auto key = offered(call.head, "openai-insecure-api-key."))
    call.head.headers.emplace_back("authorization", "Bearer " + *key);
  const std::string_view given = call.head.header("authorization");
  const auto* secret = call.service.secrets.find(std::string(given.substr(given.rfind(' ') + 1)));
  call.caller = secret != nullptr ? secret->caller : call.service.access.identify(call.head);
  if (secret != nullptr) call.argument = secret->session;
}

Handling open_realtime(Call& call) { return std::make_unique<Upgrading>(call); }
Handling issue_secret(Call& call) { return std::make_unique<Issuing>(call); }

}  // namespace troupe::server
