#pragma once

#include <list>

#include "actors/supervisor/scheduler.hpp"

namespace troupe::actors {

/// The nodes that have joined. It asks each to hold every model whose work may run on nodes.
class Nodes {
 public:
  Nodes(const Parent& parent, std::list<Instance>& instances, Scheduler& scheduler)
      : parent_(parent), instances_(instances), scheduler_(scheduler) {}

  // `link` is the message's sender.
  void on(const TakeNodes& take, const caf::strong_actor_ptr& link);
  void on(NodeJoined& joined, const caf::strong_actor_ptr& link);
  void on(NodeHolds& holds, const caf::strong_actor_ptr& link);
  void on(NodeStatus& status, const caf::strong_actor_ptr& link);
  void on(const NodeDrains& drains, const caf::strong_actor_ptr& link);
  void note_down(const caf::actor_addr& link);

  /// Asks those that are new to the instance, and again those whose wait after a failure is over.
  void tend(Instance& instance);
  void report(ClusterState& state) const;

 private:
  JoinedNode& node_of(const caf::strong_actor_ptr& link);
  void ask(const Instance& instance, Remote& remote);

  const Parent& parent_;
  std::list<Instance>& instances_;
  Scheduler& scheduler_;
  std::list<JoinedNode> nodes_;
  ClusterState totals_;
  LoadId last_id_ = 0;
};

}  // namespace troupe::actors
