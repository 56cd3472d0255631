#include "server/http/listener.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstring>

#include "server/http/connection.hpp"
#include "troupe/error.hpp"

// clang-format off
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
// clang-format on

namespace troupe::server {
namespace {

using asio::ip::tcp;
using boost::system::system_error;

constexpr int disk_threads = 2;
/// This many are accepted beyond `max_connections`, so that they can be told that all are busy.
constexpr int spare_connections = 16;
constexpr int descriptors_for_all_else = 96;
constexpr Milliseconds pause_after_failed_accept{100};
constexpr Milliseconds time_for_last_replies{1000};

[[noreturn]] void refuse(const std::string& why) { throw Error(ErrorCode::invalid_input, why); }

/// Each transcription also has a descriptor for its upload.
int connections_that_fit(const ServerConfig& config) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const int room =
      static_cast<int>(std::min<rlim_t>(files.rlim_cur, 1 << 30)) - descriptors_for_all_else;
  return std::clamp(std::max(room / 2, room - config.max_requests), 1, config.max_connections);
}

std::optional<asio::ssl::context> tls_for(const ServerConfig& config) {
  if (config.tls_certificate.empty() && config.tls_key.empty()) return std::nullopt;
  if (config.tls_certificate.empty() || config.tls_key.empty())
    refuse("TLS needs both a certificate and a key");
  asio::ssl::context tls(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  tls.set_password_callback([](auto /*size*/, auto /*purpose*/) { return std::string(); });
  const auto use = [](const std::string& what, const std::string& file, const auto& read) {
    const std::string failure = "cannot use the TLS " + what + " " + file + ": ";
    if (access(file.c_str(), R_OK) != 0) refuse(failure + std::strerror(errno));
    try {
      read();
    } catch (const system_error& error) {
      refuse(failure + error.code().message());
    }
  };
  use("certificate", config.tls_certificate,
      [&] { tls.use_certificate_chain_file(config.tls_certificate); });
  use("key", config.tls_key,
      [&] { tls.use_private_key_file(config.tls_key, asio::ssl::context::pem); });
  if (SSL_CTX_check_private_key(tls.native_handle()) != 1)
    refuse("the TLS key is not the certificate's");
  return tls;
}

/// IPv4 if the name has both, since a client that tries only one kind tries that.
tcp::endpoint endpoint_for(const std::string& host, int port, asio::io_context& loop) {
  boost::system::error_code error;
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  const auto found =
      tcp::resolver(loop).resolve(has_brackets ? host.substr(1, host.size() - 2) : host,
                                  std::to_string(port), tcp::resolver::numeric_service, error);
  if (error || found.empty()) refuse("the host " + host + " has no address: " + error.message());
  const auto v4 = std::ranges::find_if(
      found, [](const auto& each) { return each.endpoint().address().is_v4(); });
  return v4 != found.end() ? v4->endpoint() : found.begin()->endpoint();
}

std::string authority_of(const tcp::endpoint& endpoint) {
  std::string text = endpoint.address().to_string();
  if (endpoint.address().is_v6()) text.insert(0, 1, '[').push_back(']');
  return text + ':' + std::to_string(endpoint.port());
}

}  // namespace

class Listener::State {
 public:
  State(const ServerConfig& config, std::size_t holders, OpenExchange open,
        OpenConversation open_wyoming)
      : site{config, std::move(open), tls_for(config)}, open_wyoming_(std::move(open_wyoming)) {
    const tcp::endpoint endpoint = endpoint_for(config.host, config.port, loop);
    if (!unmapped(endpoint.address()).is_loopback() && config.api_keys.empty() && !config.no_auth) {
      refuse(config.host +
             " can be reached from other machines, so it needs --api-key, or --no-auth to let "
             "anybody in");
    }
    url.append(site.tls ? "https://" : "http://").append(listen(http_, endpoint));
    if (config.wyoming_port)
      wyoming_address =
          listen(wyoming_, endpoint_for(config.wyoming_host, *config.wyoming_port, loop));
    site.config.max_connections = connections_that_fit(config);
    site.places = std::make_unique<Allowance>(site.config.max_connections, holders);
    site.holder_without_key = holders - 1;
    site.disk = &disk_;
    site.on_none_busy = [this] { finish_if_done(); };
    site.loop_handle->loop = &loop;
    accept(http_);
    if (config.wyoming_port) accept(wyoming_);
  }

  ~State() {
    const std::scoped_lock lock(site.loop_handle->mutex);
    site.loop_handle->loop = nullptr;
    site.stopping = false;
  }

  void run_aside(std::function<void()> work) { asio::post(aside_, std::move(work)); }

  int connections() const { return static_cast<int>(site.idle.size() + site.busy.size()); }

  /// Stops as soon as no request is under way. If that takes over `time`, it calls `otherwise`.
  void stop_within(Milliseconds time, std::function<void()> otherwise) {
    site.stopping = true;
    if (!http_.acceptor.is_open()) return;
    stop_timer_.expires_after(time);
    stop_timer_.async_wait([otherwise = std::move(otherwise)](auto cancelled) {
      if (!cancelled) otherwise();
    });
    finish_if_done();
  }

  void fail_all(const HttpError& error) {
    for (Connection* connection : site.busy) connection->fail(error);
    stop_within(time_for_last_replies, [this] { close_all(); });
  }

  Site site;
  asio::io_context loop{1};
  std::string url;
  std::string wyoming_address;

 private:
  struct Port {
    tcp::acceptor acceptor;
    asio::steady_timer pause;
  };

  std::string listen(Port& port, const tcp::endpoint& endpoint) try {
    port.acceptor = tcp::acceptor(loop, endpoint);
    return authority_of(port.acceptor.local_endpoint());
  } catch (const system_error& error) {
    throw Error(ErrorCode::internal,
                "cannot listen on " + authority_of(endpoint) + ": " + error.code().message());
  }

  void accept(Port& port) {
    port.acceptor.async_accept([this, &port](boost::system::error_code error, Socket socket) {
      if (!port.acceptor.is_open()) return;
      const bool is_full = connections() >= site.config.max_connections + spare_connections;
      if ((error || is_full) && !site.idle.empty()) site.idle.front()->close();
      if (error) {
        port.pause.expires_after(pause_after_failed_accept);
        return port.pause.async_wait([this, &port](auto /*cancelled*/) { accept(port); });
      }
      socket.set_option(tcp::no_delay(true), error);  // NOLINT(bugprone-unused-return-value)
      accept(port);
      if (connections() < site.config.max_connections + spare_connections)
        take(std::move(socket), port);
    });
  }

  void take(Socket socket, const Port& port) {
    if (&port == &http_) return serve(std::move(socket), site);
    // Wyoming's clients need no key, so they must leave room for the callers that have one.
    if (site.places->used_by(site.holder_without_key) <= site.places->limit() / 2)
      converse(std::move(socket), site, open_wyoming_);
  }

  void finish_if_done() {
    if (site.stopping && site.busy.empty()) asio::post(loop, [this] { close_all(); });
  }

  void close_all() {
    for (Port* port : {&http_, &wyoming_}) {
      port->acceptor.close();
      port->pause.cancel();
    }
    stop_timer_.cancel();
    for (auto* list : {&site.busy, &site.idle}) {
      while (!list->empty()) list->front()->close();
    }
  }

  asio::thread_pool disk_{disk_threads};
  asio::thread_pool aside_{1};
  OpenConversation open_wyoming_;
  Port http_{tcp::acceptor(loop), asio::steady_timer(loop)};
  Port wyoming_{tcp::acceptor(loop), asio::steady_timer(loop)};
  asio::steady_timer stop_timer_{loop};
};

Listener::Listener(const ServerConfig& config, std::size_t holders, OpenExchange open,
                   OpenConversation open_wyoming)
    : state_(std::make_unique<State>(config, holders, std::move(open), std::move(open_wyoming))) {}

Listener::~Listener() = default;

const std::string& Listener::url() const { return state_->url; }
const std::string& Listener::wyoming_address() const { return state_->wyoming_address; }
int Listener::connections() const { return state_->connections(); }

void Listener::run() {
  while (!state_->loop.stopped()) {
    try {
      state_->loop.run();
    } catch (const std::bad_alloc&) {
      continue;  // A buffer could not grow. Its connection is dropped, and the others go on.
    }
  }
}

Wake Listener::on_serving_thread(std::function<void()> work) const {
  return posting_through(state_->site.loop_handle, std::move(work));
}

void Listener::run_aside(std::function<void()> work) { state_->run_aside(std::move(work)); }

void Listener::stop_after(Milliseconds drain, const HttpError& error) {
  for (Connection* connection : state_->site.busy) connection->finish();
  state_->stop_within(drain, [this, error] { stop_now(error); });
}

void Listener::stop_now(const HttpError& error) { state_->fail_all(error); }

}  // namespace troupe::server
