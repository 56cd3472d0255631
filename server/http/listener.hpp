#pragma once

#include "server/http/exchange.hpp"
#include "troupe/server_config.hpp"

namespace troupe::server {

/// Accepts connections and serves them all on one thread.
class Listener {
 public:
  /// Throws an `Error` if it cannot listen, or must not without a key. `holders` share its
  /// connections, and the last of them stands for callers without a key.
  Listener(const ServerConfig& config, std::size_t holders, OpenExchange open,
           OpenConversation open_wyoming);
  ~Listener();

  const std::string& url() const;
  /// HOST:PORT, or empty if that is off.
  const std::string& wyoming_address() const;
  int connections() const;

  /// Returns once it has stopped and every connection has gone.
  void run();
  /// What it returns may be called from any thread, even after the listener has gone, and has
  /// `work` done on the serving thread.
  Wake on_serving_thread(std::function<void()> work) const;
  /// Has slow work done on one other thread, in turn. It must not throw, and is dropped if it still
  /// waits when the listener goes.
  void run_aside(std::function<void()> work);

  // These two are for the serving thread.

  /// Stops as soon as no request is under way. Any that remain after `drain` end with `error`.
  void stop_after(Milliseconds drain, const HttpError& error);
  /// Ends the requests under way with `error`.
  void stop_now(const HttpError& error);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace troupe::server
