#include "server/http/talk.hpp"

// clang-format off
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/websocket/ssl.hpp>
#include <boost/beast/websocket/stream.hpp>
// clang-format on

namespace troupe::server {
namespace {

namespace beast = boost::beast;
namespace websocket = beast::websocket;

template <class Stream>
class WebSocket final : public MessageStream {
 public:
  WebSocket(Stream& stream, const Headers& request, Headers reply, std::size_t max_message)
      : socket_(stream) {
    request_.method(beast::http::verb::get);
    request_.target("/");
    for (const auto& [name, value] : request) request_.insert(name, value);
    socket_.read_message_max(max_message);
    socket_.auto_fragment(false);
    socket_.set_option(websocket::stream_base::decorator(
        [headers = std::move(reply)](websocket::response_type& response) {
          response.set(beast::http::field::server, "troupe");
          for (const auto& [name, value] : headers) response.set(name, value);
        }));
  }

  Async<bool> open(std::function<void()> on_ping_or_pong) override {
    socket_.control_callback(
        [then = std::move(on_ping_or_pong)](websocket::frame_type type, beast::string_view) {
          if (type != websocket::frame_type::close) then();
        });
    beast::error_code error;
    co_await socket_.async_accept(request_, noting(error));
    co_return !error;
  }

  Async<bool> ping() override {
    beast::error_code error;
    const websocket::ping_data nothing;
    co_await socket_.async_ping(nothing, noting(error));
    co_return !error;
  }

  Async<bool> read(std::string& message) override {
    beast::error_code error;
    auto buffer = asio::dynamic_buffer(message);
    co_await socket_.async_read(buffer, noting(error));
    co_return !error;
  }

  Async<bool> write(std::string_view message) override {
    beast::error_code error;
    co_await socket_.async_write(asio::buffer(message), noting(error));
    co_return !error;
  }

  Async<bool> say_goodbye(int code) override {
    beast::error_code error;
    const websocket::close_reason reason(static_cast<std::uint16_t>(code));
    co_await socket_.async_close(reason, noting(error));
    co_return !error;
  }

 private:
  beast::http::request<beast::http::empty_body> request_;
  websocket::stream<Stream&, false> socket_;  // Sound gains nothing by compression.
};

}  // namespace

std::unique_ptr<MessageStream> make_websocket(Transport& transport, const Headers& request,
                                              Headers reply, std::size_t max_message) {
  if (auto* tls = transport.tls())
    return std::make_unique<WebSocket<asio::ssl::stream<Socket&>>>(*tls, request, std::move(reply),
                                                                   max_message);
  return std::make_unique<WebSocket<Socket>>(transport.socket(), request, std::move(reply),
                                             max_message);
}

}  // namespace troupe::server
