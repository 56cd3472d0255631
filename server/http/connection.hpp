#pragma once

// Boost 1.81's Asio uses <utility> without including it.
// clang-format off
#include <utility>
#include <boost/asio/ip/tcp.hpp>
// clang-format on

#include <boost/asio/io_context.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/thread_pool.hpp>
#include <list>
#include <mutex>

#include "server/http/exchange.hpp"
#include "troupe/server_config.hpp"

namespace troupe::server {

namespace asio = boost::asio;
using Socket = asio::ip::tcp::socket;

/// A client's socket, and one request on it after another.
class Connection {
 public:
  virtual ~Connection() = default;

  /// Closes the socket at once, with no reply.
  virtual void close() = 0;
  /// Ends the request under way with this error.
  virtual void fail(const HttpError& error) = 0;
  /// Asks a conversation to finish, since it might otherwise go on for ever.
  virtual void finish() = 0;
};

/// Lets other threads post to the serving thread for as long as that exists.
struct LoopHandle {
  std::mutex mutex;
  asio::io_context* loop = nullptr;
};

Wake posting_through(std::shared_ptr<LoopHandle> loop_handle, std::function<void()> work);

/// What a listener shares with its connections.
struct Site {
  ServerConfig config;
  OpenExchange open;
  std::optional<asio::ssl::context> tls;
  std::shared_ptr<LoopHandle> loop_handle = std::make_shared<LoopHandle>();
  asio::thread_pool* disk = nullptr;

  // Each open connection is in one of these, and moves itself. The longest idle is first.
  std::list<Connection*> idle;
  std::list<Connection*> busy;
  /// Counts the busy connections, apart from those that are only being refused.
  std::unique_ptr<Allowance> places;
  Holder holder_without_key = 0;
  bool stopping = false;
  std::function<void()> on_none_busy;
};

/// The connection keeps itself alive until it has closed.
void serve(Socket socket, Site& site);
/// The same for a conversation that does not start as HTTP. It is dropped if the server is full.
void converse(Socket socket, Site& site, const OpenConversation& open);

inline asio::ip::address unmapped(const asio::ip::address& address) {
  if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address;
  return make_address_v4(asio::ip::v4_mapped, address.to_v6());
}

}  // namespace troupe::server
