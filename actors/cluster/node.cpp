#include <poll.h>

#include <climits>

#include "actors/cluster/ends.hpp"
#include "actors/cluster/network.hpp"
#include "actors/cluster/protocol.hpp"
#include "actors/error_from.hpp"
#include "base/printable.hpp"
#include "config/validate.hpp"

namespace troupe {
namespace {

using namespace actors;
using messages::Duration;

constexpr Milliseconds first_wait{50};
constexpr Milliseconds longest_wait{1000};

std::string usual_name() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return std::string(host.data()).append("-").append(std::to_string(getpid()));
}

}  // namespace

struct Node::Parts {
  std::vector<Address> addresses() const {
    auto found = resolve(server);
    if (!credentials && !std::ranges::all_of(found, &Address::is_loopback))
      demand_credentials(server.host);
    return found;
  }

  /// Throws the last address's `Error`.
  Descriptor connect() const {
    const std::vector<Address> found = addresses();
    for (const Address& address : std::span(found).first(found.size() - 1)) {
      Descriptor socket;
      if (!error_from([&] { socket = connect_to(address, config.silence_limit); })) return socket;
    }
    return connect_to(found.back(), config.silence_limit);
  }

  bool is_stopping() {
    const std::scoped_lock lock(mutex);
    return stopping;
  }

  Connection shake_hands(Handshake handshake) {
    const auto give_up_at = std::chrono::steady_clock::now() + Handshake::time_limit;
    while (!handshake.advance()) {
      if (is_stopping() || std::chrono::steady_clock::now() >= give_up_at)
        throw Error(ErrorCode::overloaded, "the server did not answer");
      pollfd readable{.fd = handshake.socket(), .events = POLLIN};
      poll(&readable, 1, 100);
    }
    return handshake.take();
  }

  Parting serve(std::shared_ptr<Transport> transport) {
    std::optional<Parting> parting;
    const auto on_parted = [this, &parting](Parting how) {
      const std::scoped_lock lock(mutex);
      parting = std::move(how);
      changed.notify_all();
    };
    std::unique_lock lock(mutex);
    if (stopping) return {};
    leave = spawn_agent(runtime.core(), {std::move(transport), log, config, on_parted});
    changed.wait(lock, [&] { return parting.has_value(); });
    leave = nullptr;
    return parting.value_or(Parting());
  }

  /// From one connection to its end.
  Parting join() {
    Descriptor socket;
    if (const auto error = error_from([&] { socket = connect(); })) return {false, error->what()};
    Network network(credentials, config.silence_limit);
    std::shared_ptr<Transport> transport;
    const auto error = error_from([&] {
      transport = network.open(shake_hands(network.begin(std::move(socket), Handshake::Side::node)),
                               config.join);
    });
    if (!error) return serve(std::move(transport));
    const bool is_final = error->code() == ErrorCode::invalid_input;
    return {false, std::string(is_final ? "refused: " : "") + error->what(), is_final};
  }

  Runtime& runtime;
  ClusterConfig config;
  ClusterLog log;
  HostAndPort server;
  std::optional<Credentials> credentials;

  std::mutex mutex;
  std::condition_variable changed;
  bool stopping = false;
  std::function<void(Duration)> leave;  // While it has an agent.
};

Node::Node(Runtime& runtime, const ClusterConfig& config, ClusterLog log) {
  config::validate(config);
  if (config.name.size() > protocol::longest_name)
    throw Error(ErrorCode::invalid_input, "a node's name may have at most 256 bytes");
  parts_ = std::make_unique<Parts>(runtime, config, std::move(log), split_address(config.join),
                                   Credentials::from(config));
  if (config.name.empty()) parts_->config.name = usual_name();
  // With a certificate, a name that is not known yet is only a reason to try again.
  if (!parts_->credentials) parts_->addresses();
}

Node::~Node() = default;

void Node::run() {
  Parts& parts = *parts_;
  std::string last_told;
  for (Milliseconds wait = first_wait; !parts.is_stopping();
       wait = std::min(2 * wait, longest_wait)) {
    const Parting parting = parts.join();
    if (parts.is_stopping()) return;
    std::string news = (parting.had_joined ? "left " : "cannot join ") + parts.config.join + ": " +
                       (parting.problem.empty() ? "the connection was lost" : parting.problem);
    if (parting.is_final) throw Error(ErrorCode::stopped, news);
    if (parts.log && (parting.had_joined || news != last_told))
      parts.log(base::printable(news + "; trying again"));
    last_told = std::move(news);
    if (parting.had_joined) wait = first_wait;
    std::unique_lock lock(parts.mutex);
    parts.changed.wait_for(lock, wait, [&] { return parts.stopping; });
  }
}

void Node::stop() {
  const std::scoped_lock lock(parts_->mutex);
  const bool again = std::exchange(parts_->stopping, true);
  if (parts_->leave) parts_->leave(again ? Duration() : parts_->config.drain);
  parts_->changed.notify_all();
}

}  // namespace troupe
