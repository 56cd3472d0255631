#pragma once

#include <poll.h>
#include <sys/eventfd.h>

#include <list>
#include <thread>

#include "actors/cluster/network.hpp"
#include "actors/error_from.hpp"
#include "troupe/cluster.hpp"

namespace troupe::actors {

/// Accepts connections on a thread of its own, and gives the network those that pass the handshake.
class Acceptor {
 public:
  /// One more handshake under way ends the oldest.
  static constexpr std::size_t most_handshakes = 256;

  Acceptor(Descriptor listener, Network& network, ClusterLog log)
      : listener_(std::move(listener)),
        stop_(eventfd(0, EFD_CLOEXEC)),
        network_(network),
        log_(std::move(log)) {
    if (stop_.get() < 0)
      throw Error(ErrorCode::internal, "cannot listen for nodes: " + last_system_error());
    thread_ = std::thread([this] { run(); });
  }

  ~Acceptor() {
    eventfd_write(stop_.get(), 1);
    thread_.join();
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Peer {
    Handshake handshake;
    std::string address;
    Clock::time_point give_up_at;
  };

  void run() {
    while (true) {
      std::vector<pollfd> waits{{stop_.get(), POLLIN, 0}, {listener_.get(), POLLIN, 0}};
      for (const Peer& peer : peers_) waits.push_back({peer.handshake.socket(), POLLIN, 0});
      poll(waits.data(), waits.size(), peers_.empty() ? -1 : 1000);
      if (waits[0].revents != 0) return;
      auto wait = waits.begin() + 2;
      peers_.remove_if([&](Peer& peer) {
        const bool is_readable = (wait++)->revents != 0;
        return (is_readable && advance(peer)) || Clock::now() >= peer.give_up_at;
      });
      if (waits[1].revents != 0) accept_one();
    }
  }

  void accept_one() {
    Address from;
    Descriptor socket(
        accept4(listener_.get(), from.raw(), &from.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    // With no descriptor to spare, the listener stays readable.
    if (socket.get() < 0) return std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (peers_.size() == most_handshakes) peers_.pop_front();
    peers_.push_back({network_.begin(std::move(socket), Handshake::Side::server), from.text(),
                      Clock::now() + Handshake::time_limit});
  }

  /// Returns whether it is done with.
  bool advance(Peer& peer) {
    bool passed = false;
    const auto error = error_from([&] {
      passed = peer.handshake.advance();
      if (passed) network_.serve(peer.handshake.take());
    });
    if (error && error->code() == ErrorCode::invalid_input && log_)
      log_("a connection from " + peer.address + " is refused: " + error->what());
    return passed || error;
  }

  Descriptor listener_;
  Descriptor stop_;
  Network& network_;
  ClusterLog log_;
  std::list<Peer> peers_;  // Oldest first.
  std::thread thread_;
};

}  // namespace troupe::actors
