#pragma once

#include <map>
#include <memory_resource>
#include <unordered_map>

#include "actors/policy/fair_queue.hpp"
#include "actors/supervisor/instance.hpp"
#include "actors/supervisor/parent.hpp"

namespace troupe::actors {

/// Groups compatible requests, and shares out each group's slots. A slot is the right to one
/// segment, cut or with a worker. So workers hold little, and the rest waits here in fair order.
class Router {
 public:
  struct Newcomer {
    Claim claim;
    std::shared_ptr<Submission> submission;
    Duration policy_wait{};
  };

  explicit Router(const Parent& parent) : parent_(parent) {}

  /// Throws `Error` past `max_sessions`.
  void enter(Newcomer newcomer, Instance& instance);
  void retire(RequestId id, const Ending& ending);
  void on(const WantSlot& want);
  void on(const ReturnSlot& returned);
  void on(RunSegment& run);
  void on(const SlotsChanged& changed, const caf::strong_actor_ptr& worker);

  /// Call these when a worker has started, and when it has gone. Exactly the requests that it held
  /// end with `error`.
  void note_start(const Instance::Worker& worker);
  void note_loss(const Instance::Worker& worker, const Error& error);
  /// Ends those that wait too: all of the instance's, or those of one of its workers.
  void fail_all(const Instance& instance, const Instance::Worker* worker, const Error& error);

  /// Whether others wait for its place in a batch, or, if `room_is_wanted`, for its model's memory.
  bool holds_others_up(RequestId id, bool room_is_wanted) const;
  /// Whether it waits for a model, for the device, or in a line that has moved since
  /// `forget_movement`.
  bool waits_with_reason(RequestId id) const;
  void forget_movement();
  /// Whether an instance has become used or idle, or wants a worker, since the last call.
  bool take_change() { return std::exchange(changed_, false); }
  int slots_in_use() const;

 private:
  struct Group {
    Instance& instance;
    Instance::Worker& worker;
    Way way;
    FairQueue line;
    int requests = 0;
    int slots = 0;
    std::vector<RunSegment> parked;  // Cut while the worker was away.
    bool moved = false;
  };
  using Groups = std::map<std::tuple<LoadId, Way, std::string>, Group>;

  /// It stays after the request has retired, until its worker has let go of it.
  struct Route {
    std::shared_ptr<Submission> submission;
    bool retired = false;
    bool counted = false;  // Among its instance's priorities.
    Groups::iterator group;
    FairQueue::Account* account = nullptr;
    std::optional<Claim> wanted;
    int granted = 0;  // Slots that have not reached the worker,
    int held = 0;     // those that have,
    int paused = 0;   // and of these, those that are lent out.
    Duration policy_wait{};
    Duration slot_wait{};
  };
  using Routes = std::pmr::unordered_map<RequestId, Route>;

  Groups::iterator group_for(const Submission& submission, Instance& instance);
  Route* live(RequestId id);
  static void count_priority(Route& route);
  /// A model with a batch limit of its own may have no room for more members than that.
  static bool lends_paused_slots(const Group& group);
  int slot_limit(const Group& group) const;
  void grant_slots(Group& group);
  void start_segment(Route& route, RunSegment run);
  /// Grants what is free, and forgets the route and its group if they are done with.
  void settle(Routes::iterator entry);

  const Parent& parent_;
  Groups groups_;
  std::pmr::unsynchronized_pool_resource memory_;
  Routes routes_{&memory_};
  bool changed_ = false;
};

}  // namespace troupe::actors
