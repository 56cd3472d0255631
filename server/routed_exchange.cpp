#include <algorithm>

#include "server/http/syntax.hpp"
#include "server/replies.hpp"
#include "server/routes.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t longest_id = 128;
constexpr Milliseconds longest_silence_of_stream = std::chrono::seconds(15);

bool is_plain_id(std::string_view id) {
  return !id.empty() && id.size() <= longest_id &&
         lower_case(id).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._:-") ==
             std::string::npos;
}

/// What stands for {id}, if the path fits.
std::optional<std::string_view> match(std::string_view pattern, std::string_view path) {
  constexpr std::string_view hole = "{id}";
  if (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  const std::size_t at = pattern.find(hole);
  if (at == std::string_view::npos) return path == pattern ? std::optional("") : std::nullopt;
  const std::string_view end = pattern.substr(at + hole.size());
  if (path.size() <= at + end.size() || !path.starts_with(pattern.substr(0, at)) ||
      !path.ends_with(end))
    return std::nullopt;
  return path.substr(at, path.size() - at - end.size());
}

class RoutedExchange final : public Exchange {
 public:
  RoutedExchange(Service& service, RequestHead own_head)
      : call_{service, std::move(own_head), random_id("req_")} {
    const RequestHead& head = call_.head;
    call_.caller = service.access.without_key(head.peer);
    const std::string_view given_id = head.header("x-request-id");
    call_.outcome = {is_plain_id(given_id) ? std::string(given_id) : call_.own_id, head.peer,
                     head.method, head.path};
    headers_ = {{"x-request-id", call_.outcome.id},
                {"X-Content-Type-Options", "nosniff"},
                {"Cache-Control", "no-store"}};
    guard([&] { handler_ = route(); });
  }

  ~RoutedExchange() override {
    handler_.reset();
    guard([&] { report(); });
  }

  Holder holder() const override { return call_.caller.holder; }
  bool wants_body() const override { return !error_; }

  void take(std::string_view bytes) override {
    guard([&] { handler_->take(bytes); });
  }

  std::optional<Reply> next(const Wake& wake) override {
    std::optional<Reply> reply;
    if (!error_) guard([&] { reply = handler_->next(wake); });
    if (error_ && !has_begun_) reply = error_reply(*error_);
    if (error_ && has_begun_) reply = streams() ? error_event(*error_) : Reply{.breaks_off = true};
    if (!reply) return reply;
    if (!reply->goes_on) end(reply->status);
    return with_headers(std::move(*reply));
  }

  void fail(const HttpError& error) override { error_ = error; }
  Conversation* conversation() override { return handler_->conversation(); }

  Clock::duration longest_silence() const override {
    const Milliseconds usual =
        streams() ? longest_silence_of_stream : call_.service.config.interim_interval;
    const auto timeout = number_within(call_.head.header("x-stainless-read-timeout"), 0.1, 1e6);
    return timeout ? std::min(usual, Milliseconds(static_cast<int>(*timeout * 1000 / 3))) : usual;
  }

  Reply break_silence() override {
    if (streams()) return with_headers(events_reply(": working\n\n"));
    // Python's http.client takes any status but 100 for the final reply; Node's fetch refuses 100.
    const std::string agent = lower_case(call_.head.header("user-agent"));
    const bool knows_only_continue =
        agent.starts_with("python-requests") || agent.starts_with("python-urllib");
    return {.status = knows_only_continue ? 100 : 102, .goes_on = true};
  }

 private:
  template <class Work>
  void guard(Work work) noexcept {
    if (auto error = error_of(work)) error_ = std::move(error);
  }

  Handling route() {
    const RequestHead& head = call_.head;
    const Access& access = call_.service.access;
    const std::string_view method = head.method == "HEAD" ? "GET" : std::string_view(head.method);
    const Route* chosen = nullptr;
    for (const Route& route : routes) {
      const auto argument = match(route.path, head.path);
      if (!argument || (chosen != nullptr && (chosen->method == method || route.method != method)))
        continue;
      chosen = &route;
      call_.argument = *argument;
      call_.outcome.route = route.path;
    }
    std::ranges::move(access.admit_page(head), std::back_inserter(headers_));
    if (method == "OPTIONS") return answer_with([&head](const Wake&) { return preflight(head); });
    if (chosen != nullptr && chosen->guard == Route::takes_secret) {
      identify_for_realtime(call_);
    } else if (chosen == nullptr || chosen->guard != Route::open) {
      call_.caller = access.identify(head);
    }
    if (chosen == nullptr)
      throw HttpError(404, "there is no route " + shown(head.path) + "; see /openapi.json");
    if (chosen->guard == Route::needs_admin && !call_.caller.is_admin) {
      throw HttpError(403, "this route needs the server's admin key; see --admin-key", nullptr,
                      "admin_key_needed");
    }
    if (chosen->method == method) return chosen->handle(call_);
    std::string allowed;
    for (const Route& route : routes) {
      if (route.path != chosen->path) continue;
      allowed.append(allowed.empty() ? "" : ", ")
          .append(route.method == "GET" ? "GET, HEAD" : route.method);
    }
    headers_.emplace_back("Allow", allowed);
    throw HttpError(405, "this route takes " + allowed);
  }

  bool streams() const { return handler_ && handler_->streams(); }

  Reply with_headers(Reply reply) {
    if (std::exchange(has_begun_, true)) return reply;
    reply.headers.insert(reply.headers.end(), headers_.begin(), headers_.end());
    // X-Accel-Buffering keeps nginx from holding the events back.
    if (reply.goes_on && reply.status != 101)
      reply.headers.insert(reply.headers.end(),
                           {{"Trailer", "Server-Timing"}, {"X-Accel-Buffering", "no"}});
    return reply;
  }

  /// Frees the request's place before the client can see the reply and send its next request.
  void end(int status) {
    handler_.reset();
    call_.outcome.status = error_ ? error_->status : status;
    if (error_) call_.outcome.note_ending(*error_);
    report();
  }

  void report() {
    if (std::exchange(is_reported_, true)) return;
    call_.report();
  }

  Call call_;
  Headers headers_;
  Handling handler_;
  std::optional<HttpError> error_;
  bool has_begun_ = false;
  bool is_reported_ = false;
};

}  // namespace

std::unique_ptr<Exchange> open_exchange(Service& service, RequestHead head) {
  return std::make_unique<RoutedExchange>(service, std::move(head));
}

}  // namespace troupe::server
