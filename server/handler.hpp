#pragma once

#include <future>
#include <list>

#include "server/access.hpp"
#include "server/catalogue.hpp"
#include "server/http/exchange.hpp"
#include "server/metrics.hpp"
#include "server/own_voices.hpp"
#include "server/realtime/secrets.hpp"
#include "server/upload.hpp"
#include "troupe/server.hpp"

namespace troupe::server {

/// A transcription or a synthesis, from its header to its ending.
struct UnderWay {
  std::string id;
  std::string own_id;
  std::string caller;
  std::function<void()> cancel;
};

/// What all requests share. It belongs to the serving thread.
struct Service {
  Runtime& runtime;
  ServerConfig config;
  Server::Log log;
  Catalogue catalogue;
  Access access{config};
  Metrics metrics{catalogue.all().front().id};
  Allowance requests{static_cast<std::size_t>(config.max_requests), access.working_holders()};
  std::shared_ptr<Allowance> uploads =
      std::make_shared<Allowance>(config.upload_budget, access.working_holders());
  Secrets secrets;
  OwnVoices own_voices{config};
  std::list<UnderWay> under_way;
  std::function<int()> connections;
  std::function<void(std::function<void()>)> run_aside;  ///< As in `Listener`.
  std::int64_t started_at = std::time(nullptr);
  bool stopping = false;
  /// The default model has loaded, and no caller has unloaded it. It may since have been evicted.
  bool offers_default = false;
  bool awaits_voice = false;  ///< A voice that is preloaded has not loaded yet.

  Usage usage() const {
    return {static_cast<int>(under_way.size()), connections(), uploads->used()};
  }
  /// Throws `HttpError` once it is stopping.
  void require_running() const;
};

/// A request that has passed the checks on who may call. It outlives its handler.
struct Call {
  Service& service;
  RequestHead head;
  std::string own_id;  ///< The id that the server gave it, which the runtime uses too.
  Caller caller;
  std::string argument;  ///< What stood for {id} in its route.
  Outcome outcome;

  /// Logs and counts it, as it ends.
  void report();
};

/// `prefix`, followed by 96 random bits in hex.
std::string random_id(std::string prefix);

/// A route's work on one request. Whatever it throws, even in its constructor, becomes the reply.
class Handler {
 public:
  virtual ~Handler() = default;

  /// As in `Exchange`. A route that takes no body drops a small one.
  virtual void take(std::string_view bytes);
  virtual std::optional<Reply> next(const Wake& wake) = 0;
  /// Whether the reply is a stream of events.
  virtual bool streams() const { return false; }
  virtual Conversation* conversation() { return nullptr; }

 private:
  std::size_t dropped_ = 0;
};

using Handling = std::unique_ptr<Handler>;

/// Answers once the body has been read.
Handling answer_with(std::function<std::optional<Reply>(const Wake&)> answer);

/// Asks the runtime for something, and answers when its future is ready.
template <class Ask, class Answer>
Handling answer_when_ready(const Ask& ask, const Answer& answer) {
  auto future = std::make_shared<std::invoke_result_t<Ask, const Wake&>>();
  return answer_with([=](const Wake& wake) -> std::optional<Reply> {
    if (!future->valid()) *future = ask(wake);
    if (future->wait_for(Milliseconds()) != std::future_status::ready) return std::nullopt;
    return answer(*future);
  });
}

/// Answers from the runtime's state.
Handling answer_from_state(Call& call, std::function<Reply(const State&)> answer);

}  // namespace troupe::server
