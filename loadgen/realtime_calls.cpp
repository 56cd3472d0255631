#include "loadgen/realtime_calls.hpp"

// Boost 1.81's Asio uses <utility> without including it.
// clang-format off
#include <utility>
#include <boost/asio/co_spawn.hpp>
// clang-format on

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/detail/base64.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <map>

#include "base/json.hpp"
#include "base/parse/bounded_json.hpp"
#include "loadgen/scenario.hpp"
#include "loadgen/strings.hpp"

namespace troupe::load {
namespace {

namespace asio = boost::asio;
namespace websocket = boost::beast::websocket;
using asio::use_awaitable;
using asio::ip::tcp;
using base::Json;

std::string append_event(std::string_view sound) {
  namespace base64 = boost::beast::detail::base64;
  std::string text(base64::encoded_size(sound.size()), '\0');
  base64::encode(text.data(), sound.data(), sound.size());
  return Json::object({{"type", "input_audio_buffer.append"}, {"audio", text}}).text();
}

std::string update_event(const Call& call) {
  Json::Members transcription{
      {"model", call.traffic->model.empty() ? "whisper-1" : call.traffic->model}};
  if (!call.language().empty()) transcription.emplace_back("language", call.language());
  const Json input = Json::object(
      {{"transcription", Json::object(transcription)}, {"turn_detection", Json::written("null")}});
  const Json session =
      Json::object({{"type", "transcription"}, {"audio", Json::object({{"input", input}})}});
  return Json::object({{"type", "session.update"}, {"session", session}}).text();
}

struct Caller : std::enable_shared_from_this<Caller> {
  Caller(asio::io_context& loop, const Call& call)
      : call(call), socket(loop), timer(loop), outcome{call.id} {}

  asio::awaitable<void> run(tcp::resolver::results_type addresses, std::string host,
                            std::string path) {
    co_await asio::async_connect(socket.next_layer(), addresses, use_awaitable);
    socket.next_layer().set_option(tcp::no_delay(true));
    co_await socket.async_handshake(reply, host, path, use_awaitable);
    asio::co_spawn(socket.get_executor(), talk(),
                   [self = shared_from_this()](const std::exception_ptr&) {});
    while (!outcome.text && outcome.result == Outcome::Result::completed) {
      std::string message;
      auto buffer = asio::dynamic_buffer(message);
      co_await socket.async_read(buffer, use_awaitable);
      hear(message);
    }
  }

  asio::awaitable<void> talk() {
    std::string message = update_event(call);
    co_await socket.async_write(asio::buffer(message), use_awaitable);
    Pacer pacer(*call.clip, Clock::now());
    while (!pacer.is_done()) {
      timer.expires_at(pacer.next_due());
      co_await timer.async_wait(use_awaitable);
      message = append_event(pacer.take(Clock::now()));
      co_await socket.async_write(asio::buffer(message), use_awaitable);
    }
    outcome.committed = pacer.next_due();
    message = Json::object({{"type", "input_audio_buffer.commit"}}).text();
    co_await socket.async_write(asio::buffer(message), use_awaitable);
  }

  void hear(std::string_view message) {
    const auto [event, fault, cause, position] = base::parse_json(message, most_reply_values);
    if (fault != base::ParsedJson::Fault::none)
      return outcome.fail("bad_reply", "an event's JSON cannot be read: " + cause);
    const std::string type = base::string_at(event, "/type").value_or("");
    if (type.ends_with("transcription.delta") && !outcome.first_text)
      outcome.first_text = Clock::now();
    if (type.ends_with("transcription.completed"))
      outcome.text = base::string_at(event, "/transcript").value_or("");
    if (type != "error" && !type.ends_with("transcription.failed")) return;
    outcome.fail("stream_error", base::string_at(event, "/error/message").value_or(""));
    outcome.retry_after = rest_after_refusal;
    if (expects_cancel) outcome.result = Outcome::Result::cancelled;
  }

  void note_failure(const std::exception& error) {
    outcome.retry_after = rest_after_refusal;
    const unsigned status = reply.result_int();
    if (status == 101) {
      outcome.endings = 0;
      return outcome.fail("disconnected", error.what());
    }
    outcome.fail(status >= 300 ? std::string("http_").append(figure(status)) : "unreachable",
                 status >= 300 ? reply.body() : error.what());
    if (status != 429 && status != 503)
      outcome.fatal_if_first = "cannot open a Realtime connection: " + outcome.error;
  }

  void hang_up() {
    boost::system::error_code ignored;
    socket.next_layer().close(ignored);  // NOLINT(bugprone-unused-return-value): it is that error.
  }

  Call call;
  websocket::stream<tcp::socket, false> socket;
  websocket::response_type reply;
  asio::steady_timer timer;
  Outcome outcome;
  bool expects_cancel = false;
};

}  // namespace

struct RealtimeCalls::State {
  const Server& server;
  std::string base;
  asio::io_context loop{1};
  tcp::resolver::results_type addresses;
  std::map<std::uint64_t, std::shared_ptr<Caller>> callers;
  std::vector<Outcome> ended;
};

RealtimeCalls::RealtimeCalls(const Server& server, std::string base)
    : state_(new State{server, std::move(base)}) {}
RealtimeCalls::~RealtimeCalls() = default;

void RealtimeCalls::start(const Call& call,
                          const std::vector<std::pair<std::string, std::string>>& headers) {
  State& state = *state_;
  if (!state.base.starts_with("http://"))
    throw Error(ErrorCode::invalid_input, "live streams need a URL with http://");
  const auto [host, port, path] = parts_of_url(state.base);
  if (state.addresses.empty()) {
    const std::string name = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
    boost::system::error_code error;
    state.addresses = tcp::resolver(state.loop).resolve(name, port, error);
    if (error)
      throw Error(ErrorCode::invalid_input, "cannot reach " + state.base + ": " + error.message());
  }

  const auto caller = state.callers[call.id] = std::make_shared<Caller>(state.loop, call);
  caller->socket.set_option(websocket::stream_base::decorator(
      [headers, key = state.server.api_key](websocket::request_type& request) {
        for (const auto& [name, value] : headers) request.set(name, value);
        if (!key.empty()) request.set("Authorization", "Bearer " + key);
      }));
  asio::co_spawn(state.loop,
                 caller->run(state.addresses, port == "80" ? host : host + ':' + port,
                             (path == "/" ? "" : path) + "/realtime?intent=transcription"),
                 [&state, caller](const std::exception_ptr& thrown) {
                   caller->outcome.ended = Clock::now();
                   caller->hang_up();
                   try {
                     if (thrown) std::rethrow_exception(thrown);
                   } catch (const std::exception& error) {
                     caller->note_failure(error);
                   }
                   if (state.callers.erase(caller->call.id) > 0)
                     state.ended.push_back(std::move(caller->outcome));
                 });
}

void RealtimeCalls::expect_cancel(std::uint64_t id) {
  if (const auto found = state_->callers.find(id); found != state_->callers.end())
    found->second->expects_cancel = true;
}

void RealtimeCalls::drop(std::uint64_t id) {
  if (const auto found = state_->callers.extract(id)) found.mapped()->hang_up();
}

bool RealtimeCalls::empty() const { return state_->callers.empty(); }

std::vector<Outcome> RealtimeCalls::collect() {
  state_->loop.restart();
  state_->loop.poll();
  return std::exchange(state_->ended, {});
}

}  // namespace troupe::load
