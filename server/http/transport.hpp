#pragma once

#include <poll.h>

#include "server/http/connection.hpp"

// clang-format off
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
// clang-format on

namespace troupe::server {

template <class Result>
using Async = asio::awaitable<Result>;

/// Has a wait put its failure in `error`, rather than throw it.
inline auto noting(boost::system::error_code& error) {
  return asio::redirect_error(asio::use_awaitable, error);
}

/// A socket, with or without TLS, whose every wait has a deadline. Each returns whether it
/// succeeded.
class Transport : public std::enable_shared_from_this<Transport> {
 public:
  Transport(Socket socket, asio::ssl::context* tls)
      : socket_(std::move(socket)), timer_(socket_.get_executor()) {
    if (tls != nullptr) tls_.emplace(socket_, *tls);
  }

  Socket& socket() { return socket_; }
  /// Null without TLS.
  asio::ssl::stream<Socket&>* tls() { return tls_ ? &*tls_ : nullptr; }

  Async<bool> shake_hands(Clock::time_point deadline) {
    if (!tls_) co_return true;
    const Limit limit(*this, deadline, &Transport::close);
    co_await tls_->async_handshake(asio::ssl::stream_base::server, noting(error_));
    co_return !error_;
  }

  /// Adds up to `most` bytes to `input`. After a failure, a reply can still be written.
  Async<bool> read(std::string& input, std::size_t most, Clock::time_point deadline) {
    const Limit limit(*this, deadline, &Transport::stop_reading);
    const std::size_t before = input.size();
    input.resize(before + most);
    const auto room = asio::buffer(input) + before;
    std::size_t got = 0;
    if (tls_) {
      got = co_await tls_->async_read_some(room, noting(error_));
    } else {
      got = co_await socket_.async_read_some(room, noting(error_));
    }
    input.resize(before + got);
    co_return !error_ && reads_;
  }

  /// `patience` is the time allowed for each 64 KiB.
  Async<bool> write(std::string_view bytes, Clock::duration patience) {
    while (!bytes.empty()) {
      const Limit limit(*this, Clock::now() + patience, &Transport::close);
      const auto stretch = asio::buffer(bytes.substr(0, 64 << 10));
      if (tls_) {
        co_await asio::async_write(*tls_, stretch, noting(error_));
      } else {
        co_await asio::async_write(socket_, stretch, noting(error_));
      }
      if (error_) co_return false;
      bytes.remove_prefix(stretch.size());
    }
    co_return true;
  }

  /// Says that nothing more will come, and drops what the client still sends. To close with that
  /// unread would reset the connection, and the client might lose the reply.
  Async<void> linger(Clock::time_point deadline) {
    const Limit limit(*this, deadline, &Transport::close);
    if (tls_) {
      SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);  // So as not to wait for it.
      co_await tls_->async_shutdown(noting(error_));
    }
    shutdown(socket_.native_handle(), SHUT_WR);
    do {
      co_await socket_.async_wait(Socket::wait_read, noting(error_));
    } while (!error_ && drop_input());
  }

  /// Whether the client has closed its side, even with bytes still unread.
  bool is_hung_up() {
    pollfd own{.fd = socket_.native_handle(), .events = POLLRDHUP};
    return !socket_.is_open() || poll(&own, 1, 0) > 0;
  }

  /// Whether reading has failed by a deadline or by `stop_reading`, and not by the client's doing.
  bool has_stopped_reading() const { return !reads_; }

  void stop_reading() {
    reads_ = false;
    shutdown(socket_.native_handle(), SHUT_RD);
  }

  void close() {
    boost::system::error_code ignored;
    socket_.close(ignored);  // NOLINT(bugprone-unused-return-value): it is that same error.
  }

 private:
  class Limit {
   public:
    Limit(Transport& transport, Clock::time_point deadline, void (Transport::*then)())
        : timer_(transport.timer_) {
      timer_.expires_at(deadline);
      timer_.async_wait([self = transport.shared_from_this(), then](auto /*error*/) {
        if (self->timer_.expiry() <= Clock::now()) std::invoke(then, self);
      });
    }
    Limit(const Limit&) = delete;
    Limit& operator=(const Limit&) = delete;
    ~Limit() { timer_.expires_at(Clock::time_point::max()); }  // NOLINT(bugprone-exception-escape)

   private:
    asio::steady_timer& timer_;
  };

  /// Returns whether more may come.
  bool drop_input() {
    const ssize_t dropped =
        recv(socket_.native_handle(), nullptr, 1 << 20, MSG_TRUNC | MSG_DONTWAIT);
    return dropped > 0 || (dropped < 0 && errno == EAGAIN);
  }

  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  asio::steady_timer timer_;
  boost::system::error_code error_;
  bool reads_ = true;
};

}  // namespace troupe::server
