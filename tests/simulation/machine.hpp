#pragma once

#include "tests/simulation/script.hpp"
#include "troupe/cluster.hpp"

namespace troupe::simulation {

class Cable;

/// A node's process: a real runtime and agent with books of their own, on a simulated network.
/// Like `Node`, it joins again whenever its transport ends.
class Machine {
 public:
  static constexpr Duration silence_limit = 100ms;

  Machine(World& world, Runtime& server, const RuntimeConfig& config, ClusterConfig cluster);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  /// As by SIGKILL: the server hears of it soon.
  void kill();
  /// Nothing passes either way for that long. After `silence_limit`, both ends give the transport
  /// up.
  void cut_off(Duration time);
  /// As by SIGTERM.
  void drain(Duration limit = 1h);
  bool has_ended() const { return ended_; }

  Ledger ledger;
  Runtime runtime;
  Duration longest_delay = 200us;  ///< Of a frame.
  std::string refusal;             ///< Why it has given up, if it has.
  std::function<void()> on_end;

 private:
  void join();
  void end();

  World& world_;
  Runtime& server_;
  ClusterConfig config_;
  std::shared_ptr<Cable> cable_;
  std::function<void(Duration)> leave_;  // While it has an agent.
  Duration reachable_at_{};
  bool draining_ = false;
  bool ended_ = false;
};

}  // namespace troupe::simulation
