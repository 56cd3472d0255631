#pragma once

#include "server/http/transport.hpp"

namespace troupe::server {

/// Carries messages in both directions at once. Each call returns whether it succeeded. None has a
/// timeout; closing the socket is what ends a wait.
class MessageStream {
 public:
  virtual ~MessageStream() = default;

  /// From then on, a `read` calls `on_ping_or_pong` for each of those that it passes over.
  virtual Async<bool> open(std::function<void()> /*on_ping_or_pong*/) { co_return true; }
  /// Asks the client for a sign of life, if the protocol has a way.
  virtual Async<bool> ping() { co_return true; }
  virtual Async<bool> read(std::string& message) = 0;
  virtual Async<bool> write(std::string_view message) = 0;
  virtual Async<bool> say_goodbye(int code) = 0;
};

/// Its `open` accepts the upgrade that `request` asks for, and sends the headers in `reply`.
std::unique_ptr<MessageStream> make_websocket(Transport& transport, const Headers& request,
                                              Headers reply, std::size_t max_message);

/// Holds a conversation over a stream, within the site's limits on waiting.
class Talk : public std::enable_shared_from_this<Talk> {
 public:
  Talk(std::shared_ptr<Transport> transport, std::unique_ptr<MessageStream> stream, Site& site);

  /// Closes the socket when it returns, and then no longer uses the conversation.
  Async<void> hold(Conversation& conversation);
  void fail(const HttpError& error);
  void finish();

 private:
  Async<void> listen();
  Async<void> speak();
  void note_activity();
  Async<bool> in_time(Async<bool> wait);

  std::shared_ptr<Transport> transport_;
  std::unique_ptr<MessageStream> stream_;
  Site& site_;
  Conversation* conversation_ = nullptr;
  asio::steady_timer speakers_bell_;
  asio::steady_timer listeners_bell_;
  asio::steady_timer watchdog_;
  Clock::time_point last_active_;
  bool has_pinged_ = false;  // Since it was last active.
  bool client_has_left_ = false;
};

}  // namespace troupe::server
