#pragma once

#include <caf/send.hpp>
#include <list>

#include "actors/supervisor/scheduler.hpp"

namespace troupe::actors {

/// The wait before a node is asked again, which grows from a second to about a minute.
inline Duration wait_after(int failures) {
  return std::chrono::seconds(1 << std::min(failures - 1, 6));
}

inline NodeModelState node_model_state(const Instance& instance, const Holding& holding) {
  constexpr std::array phases{"loading", "ready", "failed", "failed", "declined"};
  return {instance.endpoint->kind, instance.name,       phases.at(static_cast<int>(holding.phase)),
          holding.problem,         holding.batch_limit, holding.room};
}

/// The nodes that have joined. It asks each to hold every model whose work may run on nodes.
class Nodes {
 public:
  Nodes(const Parent& parent, std::list<Instance>& instances, Scheduler& scheduler)
      : parent_(parent), instances_(instances), scheduler_(scheduler) {}

  // `link` is the message's sender.
  void on(const TakeNodes& take, const caf::strong_actor_ptr& /*link*/) {
    totals_.takes_nodes = true;
    totals_.local_work = take.local_work;
  }

  void on(NodeJoined& joined, const caf::strong_actor_ptr& /*link*/) {
    nodes_.push_back({joined.link,
                      {.name = std::move(joined.name),
                       .address = std::move(joined.address),
                       .joined_at = parent_.environment->timestamp(parent_.now())}});
    ++totals_.total_joined;
    parent_.watch(caf::actor_cast<caf::actor>(joined.link));
  }

  void on(NodeHolds& holds, const caf::strong_actor_ptr& /*link*/) {
    for (Instance& instance : instances_) {
      const auto remote = std::ranges::find(instance.remotes, holds.id, &Remote::id);
      if (remote == instance.remotes.end()) continue;
      remote->holding = std::move(holds.holding);
      if (remote->holding.phase == Holding::Phase::ready) {
        remote->failures = 0;
        return scheduler_.note_room();
      }
      if (remote->holding.phase != Holding::Phase::declined)
        remote->retry_at = parent_.now() + wait_after(++remote->failures);
      totals_.total_reruns += scheduler_.move_work_of(*remote->node, &instance);
    }
  }

  void on(NodeStatus& status, const caf::strong_actor_ptr& link) {
    NodeState& state = node_of(link).state;
    state.devices = std::move(status.devices);
    state.memory_bytes = status.memory_bytes;
  }

  void on(const NodeDrains& /*drains*/, const caf::strong_actor_ptr& link) {
    JoinedNode& node = node_of(link);
    node.draining = true;
    caf::anon_send(node.link, Dismiss{});
    scheduler_.note_room();  // What waited for this node may now go elsewhere.
  }

  void note_down(const caf::actor_addr& link) {
    const auto node =
        std::ranges::find_if(nodes_, [&](const JoinedNode& each) { return each.link == link; });
    if (node == nodes_.end()) return;
    const auto for_its_remotes = [&](auto change) {
      for (Instance& instance : instances_) {
        for (Remote& remote : instance.remotes) {
          if (remote.node == &*node) change(remote);
        }
      }
    };
    // The node is marked as broken first, so that none of its work is sent back to it.
    for_its_remotes([](Remote& remote) { remote.holding.phase = Holding::Phase::broken; });
    totals_.total_reruns += scheduler_.move_work_of(*node, nullptr);
    for_its_remotes([](Remote& remote) { remote = {}; });
    if (!node->draining) ++totals_.total_lost;
    nodes_.erase(node);
  }

  /// Asks those that are new to the instance, and again those whose wait after a failure is over.
  void tend(Instance& instance) {
    if (!instance.endpoint->codec || !instance.fingerprint) return;
    for (Remote& remote : instance.remotes) {
      if (!remote.retry_at || remote.node->draining) continue;
      parent_.now() < *remote.retry_at ? parent_.wake_by(*remote.retry_at) : ask(instance, remote);
    }
    if (std::exchange(instance.nodes_asked, totals_.total_joined) == totals_.total_joined) return;
    for (JoinedNode& node : nodes_) {
      if (node.draining || std::ranges::count(instance.remotes, &node, &Remote::node) > 0) continue;
      const auto free = std::ranges::find(instance.remotes, nullptr, &Remote::node);
      Remote& remote = free != instance.remotes.end() ? *free : instance.remotes.emplace_back();
      remote.node = &node;
      ask(instance, remote);
    }
  }

  void report(ClusterState& state) const {
    state = totals_;
    for (const JoinedNode& node : nodes_) {
      NodeState& entry = state.nodes.emplace_back(node.state);
      entry.phase = node.kept_for ? "trying" : "serving";
      if (node.draining) entry.phase = "draining";
      for (const Instance& instance : instances_) {
        const auto remote = std::ranges::find(instance.remotes, &node, &Remote::node);
        if (remote != instance.remotes.end())
          entry.models.push_back(node_model_state(instance, remote->holding));
      }
    }
  }

 private:
  JoinedNode& node_of(const caf::strong_actor_ptr& link) {
    return *std::ranges::find_if(nodes_, [&](const JoinedNode& node) { return node.link == link; });
  }

  void ask(const Instance& instance, Remote& remote) {
    remote.id = ++last_id_;
    remote.retry_at.reset();
    // After a failed load it stays failed until it says otherwise, so that requests do not wait.
    if (remote.holding.phase != Holding::Phase::unloadable) remote.holding = {};
    caf::anon_send(remote.node->link, UseModel{remote.id, instance.endpoint->kind, instance.name,
                                               instance.fingerprint.value_or("")});
  }

  const Parent& parent_;
  std::list<Instance>& instances_;
  Scheduler& scheduler_;
  std::list<JoinedNode> nodes_;
  ClusterState totals_;
  LoadId last_id_ = 0;
};

}  // namespace troupe::actors
