#pragma once

#include <list>
#include <map>
#include <memory_resource>
#include <unordered_map>

#include "actors/policy/fair_queue.hpp"
#include "actors/policy/routing.hpp"
#include "actors/supervisor/instance.hpp"
#include "actors/supervisor/parent.hpp"

namespace troupe::actors {

/// Groups compatible requests, and shares out each group's slots. A slot is the right to cut
/// and run one segment. So workers hold little, and the rest waits here in fair order.
/// A group has one queue for the slots of all replicas, and a segment gets its replica once it is
/// cut. Nodes count as further replicas.
class Scheduler {
 public:
  explicit Scheduler(const Parent& parent) : parent_(parent) {}

  /// Throws `Error` past `max_sessions`.
  void enter(const Claim& claim, std::shared_ptr<Submission> submission, Instance& instance);
  void retire(RequestId id, const Ending& ending);
  void on(const WantSlot& want);
  void on(const ReturnSlot& returned);
  void on(RunSegment& run);
  void on(const SlotsChanged& changed, const caf::strong_actor_ptr& worker);

  /// Call it when workers of that role have started.
  void note_start(const Instance& instance, Instance::Role role);
  /// For a worker that has died. Exactly the requests that it held end with `error`.
  void fail_work_of(const Instance::Worker& worker, const Error& error);
  /// For one that has gone with its device. What cannot run elsewhere ends with `error`.
  void move_work_of(const Instance::Worker& worker, const Error& error);
  /// For a node that has left, or has let go of one instance. Its segments run again, except a
  /// suspect that was alone on it. Returns how many run again.
  int move_work_of(const JoinedNode& node, const Instance* only);
  /// Call it when nodes may have come to have room.
  void note_room() { nodes_changed_ = true; }
  /// Grants that room. Call it after every message.
  void use_new_room();
  /// Fails all of the instance's requests, or those for one role, whether they run or wait.
  void fail_all(const Instance& instance, std::optional<Instance::Role> role, const Error& error);

  /// Whether others wait for its place in a batch, or, if `room_is_wanted`, for its model's memory.
  bool holds_others_up(RequestId id, bool room_is_wanted) const;
  /// Whether it waits for the device or, while it holds no segment, for a model, for a node to be
  /// tried on, or in a queue that has moved since `forget_movement`.
  bool waits_with_reason(RequestId id) const;
  void forget_movement();
  bool lacks_node(RequestId id) const;
  /// Whether an instance has become used or idle, or wants a worker, since the last call.
  bool take_change() { return std::exchange(changed_, false); }
  int slots_in_use() const;

 private:
  /// A segment that was on this many nodes when they were lost may be the cause, and runs alone.
  static constexpr int strikes_of_a_suspect = 2;

  struct Group {
    Instance& instance;
    Way way;
    FairQueue queue;
    std::pmr::vector<int> slots;  // In use on each replica.
    int granted = 0;              // Slots that have reached no replica yet.
    int requests = 0;
    std::list<RunSegment> parked;  // Cut while all workers were away, or had no room.
    bool moved = false;
    // The segments that are not paused, by caller and replica.
    std::map<std::pair<CallerId, std::size_t>, int> held_on;

    Instance::Role role() const { return Instance::role_for(way); }
    const Instance::Worker& worker(std::size_t replica) const {
      return instance.worker(replica, role());
    }
    /// Nodes are numbered after all replicas that there may ever be.
    std::size_t first_node() const { return instance.endpoint->most_replicas(); }
    Remote* remote(std::size_t replica) const {
      return replica < first_node() ? nullptr : &instance.remotes[replica - first_node()];
    }
    WorkerActor actor(std::size_t replica) const {
      const Remote* on_node = remote(replica);
      return on_node != nullptr ? WorkerActor(on_node->node->link) : worker(replica).actor;
    }
    /// A model with a batch limit of its own may have no room for more members than that.
    bool lends_paused_slots(std::size_t replica) const {
      return way != Way::continuous || replica >= first_node() ||
             !instance.replicas[replica].has_own_batch_limit;
    }
  };
  using Groups = std::map<std::tuple<InstanceId, Way, std::string>, Group>;

  /// A segment that is with a worker.
  struct Held {
    int index = 0;
    std::size_t replica = 0;
    bool paused = false;
  };

  /// A request's slots. It outlasts the request, until the workers have let go of its segments.
  struct Route {
    std::shared_ptr<Submission> submission;
    bool retired = false;
    bool counted = false;  // Its priority is in its instance's counts.
    Groups::iterator group;
    CallerId caller = 0;
    std::optional<Claim> wanted;
    int granted = 0;  // Slots that have reached no replica yet.
    std::pmr::vector<Held> held;
    int paused = 0;  // How many of `held` are paused.
    std::optional<std::size_t> last_replica;
    Duration policy_wait{};
    Duration slot_wait{};
    std::map<int, int> strikes;  // By segment: the nodes that were lost while they held it.
  };
  using Routes = std::pmr::unordered_map<RequestId, Route>;

  Groups::iterator group_for(const Submission& submission, Instance& instance);
  Route* active_route(RequestId id);
  static void count_priority(Route& route);
  static void count_granted(Route& route, int change);
  static void count_held(Route& route, const Held& held, int change);
  /// Valid until the next call.
  std::span<ReplicaLoad> loads_of(Group& group);
  int free_slots(Group& group);
  static void wait_in_queue(Route& route, const Claim& claim);
  void grant_slots(Group& group);
  /// A node's room is for all groups of an instance, so they get it in rotation.
  void grant_slots_after(Groups::iterator last_served);
  /// Returns false, and leaves `run` as it is, if it can go nowhere now.
  bool try_to_start(Route& route, RunSegment& run);
  void start_or_park(Route& route, RunSegment run);
  void hand_over(Route& route, RunSegment run, std::size_t replica);
  void apply(const SlotChange& change, Routes::iterator entry, Held& held);
  /// Grants what is free, and forgets the route and its group if they are done with.
  void settle(Routes::iterator entry);

  // In failover.cpp:
  using Where = std::function<bool(const Group&, std::size_t replica)>;
  static Where with(const Instance::Worker& worker);
  /// Frees the slots of a worker that has gone, and calls `then` for each segment that is still
  /// wanted.
  void take_back_from(const Where& where,
                      const std::function<void(Route&, SegmentId, bool paused)>& then);
  void run_again(Route& route, SegmentId segment, const std::optional<Error>& error);
  void try_suspects();
  bool try_alone(Route& route, RunSegment& run);
  /// Frees the nodes that were set aside for suspects of this request that have since gone.
  void release_nodes(const Route& route, RequestId id);

  const Parent& parent_;
  std::pmr::unsynchronized_pool_resource memory_;
  Groups groups_;
  Routes routes_{&memory_};
  std::pmr::unordered_map<CallerId, int> routes_by_caller_{&memory_};
  std::vector<ReplicaLoad> loads_;
  std::list<RunSegment> suspects_;  // Waiting to run alone. They hold no slot.
  bool changed_ = false;
  bool nodes_changed_ = false;
};

}  // namespace troupe::actors
