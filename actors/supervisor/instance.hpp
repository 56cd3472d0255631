#pragma once

#include "actors/policy/backoff.hpp"
#include "actors/spawn.hpp"

namespace troupe::actors {

/// A machine that has joined. One that comes back is another node.
struct JoinedNode {
  LinkActor link;
  NodeState state;  ///< Without its phase and models.
  bool draining = false;
  /// If set, it takes only this segment, which is suspected of bringing two other nodes down.
  std::optional<SegmentId> kept_for;
};

/// An instance on one node.
struct Remote {
  using Phase = Holding::Phase;

  JoinedNode* node = nullptr;  ///< Null once it has left; a later one then gets this entry.
  LoadId id = 0;
  Holding holding;
  int segments = 0;  ///< Not counting those that are paused.
  int failures = 0;  ///< Since it was last ready.
  std::optional<TimePoint> retry_at;

  bool is(Phase phase) const {
    return node != nullptr && !node->draining && holding.phase == phase;
  }
  bool serves() const { return is(Phase::ready); }
  Error error() const {
    return {ErrorCode::model_unavailable, "on node " + node->state.name + ": " + holding.problem};
  }
};

/// The supervisor's copy of an instance, with the actors and nodes that run it. Only the model
/// manager changes the members of the base.
struct Instance : ModelInstance {
  /// Which of a replica's workers runs a way.
  enum Role { adapter, session };
  static Role role_for(Way way) { return way == Way::staged ? session : adapter; }

  struct Worker {
    std::size_t replica = 0;
    Role role = adapter;
    WorkerActor actor;
    DeviceActor device;  ///< The last that it was told of.
    Backoff backoff;
    std::optional<Error> dismissal;  ///< Why it has been told to quit, until it has.

    bool takes_work() const { return actor && !dismissal; }
  };

  /// How many of one caller's requests have each priority, not counting those that are paused.
  struct Priorities {
    std::map<int, int> counts;
    std::optional<int> inherited;  ///< What the devices were last told.
  };

  int requests = 0;
  std::optional<ModelUsage> usage;  ///< What the model manager was last told.
  std::map<CallerId, Priorities> priorities;
  std::vector<Worker> workers;   ///< One of each role for each replica.
  std::vector<int> segments;     ///< That each replica's workers hold, unless they are paused.
  std::array<bool, 2> wanted{};  ///< Workers of a role start when a request first needs one.
  std::vector<Remote> remotes;   ///< None is ever removed.
  std::int64_t nodes_asked = 0;  ///< How many nodes had ever joined when it was last offered.

  const Worker& worker(std::size_t replica, Role role) const { return workers[2 * replica + role]; }
  /// Whether a worker on this machine does.
  bool takes_work(Role role) const {
    return std::ranges::any_of(
        workers, [&](const Worker& each) { return each.role == role && each.takes_work(); });
  }

  bool is_on_a_node() const { return std::ranges::any_of(remotes, &Remote::serves); }
  /// If no node has the model or is loading it, one that has refused it. Otherwise null.
  const Remote* refusal_by_all_nodes() const {
    const Remote* refusal = nullptr;
    for (const Remote& remote : remotes) {
      if (remote.serves() || remote.is(Remote::Phase::loading)) return nullptr;
      if (remote.is(Remote::Phase::unloadable) ||
          (refusal == nullptr && remote.is(Remote::Phase::declined)))
        refusal = &remote;
    }
    return refusal;
  }
};

}  // namespace troupe::actors
