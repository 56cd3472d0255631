#pragma once

#include <functional>

#include "server/http/message.hpp"

namespace troupe::server {

/// Asks for `next` to be called again. It may be called from any thread, at any time.
using Wake = std::function<void()>;

/// One client's messages in both directions, as its connection sees them. Calls come on the serving
/// thread. If it is destroyed before it is over, the client has gone.
class Conversation {
 public:
  virtual ~Conversation() = default;

  /// It is called before any other member.
  virtual void open(Wake wake) = 0;
  /// While false, the client is not read; `wake` says that it may have changed.
  virtual bool wants_more() const { return true; }
  virtual void take(std::string_view bytes) = 0;
  /// The client has sent a ping or a pong, so it is still there, though it may have nothing to say.
  virtual void keep_alive() {}
  virtual std::optional<std::string> next() = 0;

  /// Whether the client is waiting for it, and so is not idle.
  virtual bool is_working() const = 0;
  /// The server is stopping: it is to finish what it has.
  virtual void finish() = 0;
  /// Asks it to send this error to the client, and then to end.
  virtual void fail(const HttpError& error) = 0;
  /// Why it has ended, as a WebSocket's close code. `next` may still have its last messages.
  virtual std::optional<int> ending() const = 0;
};

}  // namespace troupe::server
