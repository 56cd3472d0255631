#include "actors/cluster/network.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/io/basp_broker.hpp>
#include <caf/io/middleman.hpp>
#include <caf/openssl/manager.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/send.hpp>
#include <future>

#include "actors/cluster/scribe.hpp"
#include "messages/interfaces.hpp"

namespace troupe::actors {
namespace {

using namespace std::chrono_literals;
using messages::AddPeer;

/// A peer counts as heard only at the end of a message, so a long frame goes in pieces.
constexpr std::size_t largest_piece = 256 << 10;

/// Only strings and flags cross the wire: CAF copies those whole, and mangles floats.
class RemoteTransport final : public Transport {
 public:
  RemoteTransport(caf::actor own, caf::actor peer) : own_(std::move(own)), peer_(std::move(peer)) {}

  std::string address() const override { return address_; }

  void listen(Listener listener) override {
    const std::scoped_lock lock(mutex_);
    for (auto& frame : std::exchange(early_, {})) listener(std::move(frame));
    if (peer_) listener_ = std::move(listener);
  }

  void send(std::string frame) override {
    const std::scoped_lock lock(mutex_);
    if (!peer_) return;
    if (frame.size() <= largest_piece) return caf::send_as(own_, peer_, std::move(frame), true);
    for (std::size_t at = 0; at < frame.size(); at += largest_piece)
      caf::send_as(own_, peer_, frame.substr(at, largest_piece),
                   at + largest_piece >= frame.size());
  }

  void close() override {
    const std::scoped_lock lock(mutex_);
    if (peer_) caf::send_as(own_, peer_, caf::close_atom_v);
    let_go();
  }

  // The rest is for the exchange.

  /// Before anybody else has the transport.
  void set_address(std::string address) { address_ = std::move(address); }

  void receive(std::string piece, bool is_last) {
    const std::scoped_lock lock(mutex_);
    if (!peer_) return;
    if (frame_.size() + piece.size() > largest_frame) return end_now();
    frame_.empty() ? frame_.swap(piece) : static_cast<void>(frame_ += piece);
    if (is_last) pass_on(std::exchange(frame_, {}));
  }

  void end() {
    const std::scoped_lock lock(mutex_);
    if (peer_) end_now();
  }

 private:
  void pass_on(std::optional<std::string> frame) {
    listener_ ? listener_(std::move(frame)) : early_.push_back(std::move(frame));
  }

  void end_now() {
    pass_on(std::nullopt);
    let_go();
  }

  /// The transport may outlive both actor systems.
  void let_go() {
    own_ = peer_ = nullptr;
    listener_ = nullptr;
    frame_ = {};
  }

  std::mutex mutex_;
  caf::actor own_;
  caf::actor peer_;  // Null once it has ended.
  std::string address_;
  Listener listener_;
  std::vector<std::optional<std::string>> early_;
  std::string frame_;
};

AddPeer route_to(const std::shared_ptr<RemoteTransport>& transport, caf::actor peer) {
  return {std::move(peer), std::bind_front(&RemoteTransport::receive, transport),
          std::bind_front(&RemoteTransport::end, transport)};
}

caf::actor broker_of(caf::actor_system& system) {
  return system.middleman().named_broker<caf::io::basp_broker>(caf::atom("BASP"));
}

/// The one actor that peers talk to. It has a transport for each, which ends when the peer dies.
class Exchange final : public caf::event_based_actor {
 public:
  Exchange(caf::actor_config& config, caf::actor broker, Network::OnTransport on_transport)
      : event_based_actor(config),
        broker_(std::move(broker)),
        on_transport_(std::move(on_transport)) {}

  caf::behavior make_behavior() override {
    set_default_handler(caf::drop);
    set_error_handler([](caf::error&) {});
    set_down_handler([this](const caf::down_msg& down) {
      if (const auto gone = peers_.extract(down.source)) gone.mapped().on_end();
    });
    return {[this](std::string& piece, bool is_last) {
              if (const AddPeer* peer = known_sender()) peer->on_piece(std::move(piece), is_last);
            },
            [this](caf::close_atom) {
              if (const AddPeer* peer = known_sender()) peer->on_end();
            },
            [this](caf::open_atom) { accept(caf::actor_cast<caf::actor>(current_sender())); },
            [this](AddPeer& add) { keep(std::move(add)); }};
  }

  void on_exit() override {
    for (const auto& [address, entry] : std::exchange(peers_, {})) entry.on_end();
    broker_ = nullptr;
    on_transport_ = nullptr;
  }

 private:
  const AddPeer* known_sender() {
    const auto found = peers_.find(caf::actor_cast<caf::actor_addr>(current_sender()));
    return found != peers_.end() ? &found->second : nullptr;
  }

  void keep(AddPeer entry) {
    monitor(entry.peer);
    const caf::actor_addr address = entry.peer.address();
    peers_.emplace(address, std::move(entry));
  }

  void accept(const caf::actor& peer) {
    if (!peer || !on_transport_ || known_sender() != nullptr) return;
    auto transport = std::make_shared<RemoteTransport>(this, peer);
    keep(route_to(transport, peer));
    request(broker_, caf::infinite, caf::get_atom_v, peer.node())
        .then([this, transport](const caf::node_id&, std::string& address, std::uint16_t) {
          transport->set_address(std::move(address));
          on_transport_(transport);
        });
  }

  caf::actor broker_;
  Network::OnTransport on_transport_;
  std::map<caf::actor_addr, AddPeer> peers_;
};

struct NetworkConfig : caf::actor_system_config {
  NetworkConfig(const std::optional<Credentials>& credentials, Milliseconds silence_limit) {
    load<caf::io::middleman>();
    set("scheduler.policy", caf::atom("sharing"));
    set("scheduler.max-threads", 1);
    set("middleman.workers", 0);  // Strings need no threads to unpack them.
    set("middleman.heartbeat-interval", caf::timespan(200ms));
    set("middleman.connection-timeout", caf::timespan(silence_limit));
    if (!credentials) return;
    load<caf::openssl::manager>();
    openssl_certificate = openssl_key = credentials->identity_file();
    openssl_cafile = credentials->ca_file();
  }
};

}  // namespace

struct Network::Parts {
  Parts(const std::optional<Credentials>& credentials, Milliseconds silence_limit,
        OnTransport on_transport)
      : config(credentials, silence_limit),
        exchange(system.spawn<Exchange>(broker, std::move(on_transport))),
        uses_tls(credentials.has_value()),
        silence_limit(silence_limit) {}

  NetworkConfig config;
  caf::actor_system system{config};
  caf::actor broker = broker_of(system);
  caf::actor exchange;
  bool uses_tls;
  Milliseconds silence_limit;
};

Network::Network(const std::optional<Credentials>& credentials, Milliseconds silence_limit,
                 OnTransport on_transport)
    : parts_(std::make_unique<Parts>(credentials, silence_limit, std::move(on_transport))) {}

Network::~Network() { caf::anon_send_exit(parts_->exchange, caf::exit_reason::kill); }

Handshake Network::begin(Descriptor socket, Handshake::Side side) {
  return {std::move(socket), side, parts_->uses_tls ? &parts_->system : nullptr};
}

void Network::serve(Connection connection) {
  constexpr std::uint16_t name_of_the_exchange = 1;  // CAF calls it a port, but opens none.
  caf::anon_send(parts_->broker, caf::publish_atom_v,
                 make_scribe(parts_->system, std::move(connection)), name_of_the_exchange,
                 caf::actor_cast<caf::strong_actor_ptr>(parts_->exchange), std::set<std::string>());
}

std::shared_ptr<Transport> Network::open(Connection connection, std::string address) {
  const caf::io::scribe_ptr scribe = make_scribe(parts_->system, std::move(connection));
  // CAF forgets to note the time of a new connection, and so may find it silent at once.
  std::promise<void> noted;
  parts_->system.middleman().backend().post([&] {
    caf::actor_cast<caf::io::basp_broker*>(parts_->broker)->set_context(scribe->hdl());
    noted.set_value();
  });
  noted.get_future().wait();

  caf::actor peer;
  const caf::scoped_actor self(parts_->system);
  self->request(parts_->broker, parts_->silence_limit, caf::connect_atom_v, scribe,
                std::uint16_t{0})
      .receive(
          [&](const caf::node_id&, caf::strong_actor_ptr& published, const std::set<std::string>&) {
            peer = caf::actor_cast<caf::actor>(std::move(published));
          },
          [](const caf::error&) {});
  if (!peer) throw Error(ErrorCode::overloaded, "the server did not answer");
  auto transport = std::make_shared<RemoteTransport>(parts_->exchange, peer);
  transport->set_address(std::move(address));
  caf::anon_send(parts_->exchange, route_to(transport, peer));
  caf::send_as(parts_->exchange, peer, caf::open_atom_v);
  return transport;
}

}  // namespace troupe::actors
