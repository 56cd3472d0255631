#pragma once

#include <functional>
#include <memory>

#include "server/allowance.hpp"
#include "server/http/conversation.hpp"

namespace troupe::server {

/// One request, as its connection sees it. Calls come one at a time and throw nothing. If it is
/// destroyed before its last reply, the client has gone.
class Exchange {
 public:
  virtual ~Exchange() = default;

  /// Whose part of `max_connections` it counts against.
  virtual Holder holder() const = 0;
  /// False once it has failed, so that the rest need not be read.
  virtual bool wants_body() const = 0;
  /// On a thread that may wait for a disk; all other calls are on the serving thread.
  virtual void take(std::string_view bytes) = 0;
  /// Called after the body has been read. If it has no reply yet, it calls `wake` when it may have.
  virtual std::optional<Reply> next(const Wake& wake) = 0;
  /// Makes the error the next reply, and the last.
  virtual void fail(const HttpError& error) = 0;

  /// What follows a reply with the status 101. It lives as long as the exchange.
  virtual Conversation* conversation() = 0;

  /// How long the reply may be silent; 0 for ever.
  virtual Clock::duration longest_silence() const = 0;
  /// What to send after that silence: a part of a stream, or an interim reply.
  virtual Reply break_silence() = 0;
};

using OpenExchange = std::function<std::unique_ptr<Exchange>(RequestHead)>;
/// For a client at that address, on a plain socket.
using OpenConversation = std::function<std::unique_ptr<Conversation>(std::string)>;

}  // namespace troupe::server
