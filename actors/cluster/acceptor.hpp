#pragma once

#include <list>
#include <thread>

#include "actors/cluster/network.hpp"
#include "troupe/cluster.hpp"

namespace troupe::actors {

/// Accepts connections on a thread of its own, and gives the network those that pass the handshake.
class Acceptor {
 public:
  /// One more handshake under way ends the oldest.
  static constexpr std::size_t most_handshakes = 256;

  Acceptor(Descriptor listener, Network& network, ClusterLog log);
  ~Acceptor();

 private:
  struct Peer {
    Handshake handshake;
    std::string address;
    std::chrono::steady_clock::time_point give_up_at;
  };

  void run();
  void accept_one();
  /// Returns whether it is done with.
  bool advance(Peer& peer);

  Descriptor listener_;
  Descriptor stop_;
  Network& network_;
  ClusterLog log_;
  std::list<Peer> peers_;  // Oldest first.
  std::thread thread_;
};

}  // namespace troupe::actors
