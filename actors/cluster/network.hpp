#pragma once

#include <memory>

#include "actors/cluster/credentials.hpp"
#include "actors/cluster/handshake.hpp"
#include "actors/cluster/transport.hpp"

namespace troupe::actors {

/// Transports between CAF's remote actors, which monitor each other. It has an actor system of its
/// own, so that a peer can reach none of the runtime's actors, and a host's system needs no
/// settings. Its transports end when it is destroyed.
class Network {
 public:
  /// Called on a thread of the network's, and must not block.
  using OnTransport = std::function<void(std::shared_ptr<Transport>)>;

  /// `credentials` must outlive it. `on_transport` gets the transports that peers open.
  Network(const std::optional<Credentials>& credentials, Milliseconds silence_limit,
          OnTransport on_transport = {});
  ~Network();

  Handshake begin(Descriptor socket, Handshake::Side side);
  /// For a server: the peer may now open a transport.
  void serve(Connection connection);
  /// For a node, once: CAF would take a second connection for a duplicate of a first that the
  /// server has not given up yet. Waits up to the limit of silence, and throws an `Error`.
  std::shared_ptr<Transport> open(Connection connection, std::string address);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace troupe::actors
