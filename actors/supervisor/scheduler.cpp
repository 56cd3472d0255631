#include "actors/supervisor/scheduler.hpp"

#include <caf/send.hpp>
#include <numeric>

namespace troupe::actors {
namespace {

/// For a request with no segmenter.
SegmentInput whole_input(const std::shared_ptr<Submission>& submission) {
  if (submission->way != Way::staged) return {};
  Payload& payload = submission->request.payload;
  if (!submission->endpoint->can_run_again()) return {std::move(payload)};
  return {.kept = {submission, &payload}};
}

}  // namespace

Scheduler::Groups::iterator Scheduler::group_for(const Submission& submission, Instance& instance) {
  const Way way = submission.way;
  Groups::key_type key{instance.id, way, way == Way::serial ? "" : submission.key};
  if (const auto found = groups_.find(key); found != groups_.end()) return found;
  const int most = parent_.config().max_sessions;
  if (way >= Way::continuous &&
      std::distance(groups_.lower_bound({instance.id, Way::continuous, ""}),
                    groups_.lower_bound({instance.id + 1, Way::serial, ""})) >= most) {
    throw Error(ErrorCode::overloaded, "the model runs max_sessions (" + std::to_string(most) +
                                           ") batches with other keys");
  }
  Group group{instance, way, FairQueue(parent_.config().scheduling),
              std::pmr::vector<int>(instance.endpoint->most_replicas(), &memory_)};
  return groups_.emplace(std::move(key), std::move(group)).first;
}

void Scheduler::enter(const Claim& claim, std::shared_ptr<Submission> submission,
                      Instance& instance) {
  const auto entry = group_for(*submission, instance);
  Group& group = entry->second;
  ++group.requests;
  instance.wanted.at(group.role()) = true;
  const bool lacks_worker = instance.endpoint->local_work && !instance.takes_work(group.role());
  if (instance.requests++ == 0 || lacks_worker) changed_ = true;
  group.queue.enter(claim.caller, parent_.now());
  const Duration policy_wait = claim.waiting_since - submission->arrival;
  Route route{.submission = std::move(submission),
              .group = entry,
              .caller = claim.caller,
              .held = std::pmr::vector<Held>(&memory_),
              .policy_wait = policy_wait};
  count_priority(route);
  ++routes_by_caller_[route.caller];
  routes_.emplace(claim.segment.request, std::move(route));
  on(WantSlot{claim});
}

void Scheduler::count_priority(Route& route) {
  const bool counts = !route.retired && route.paused == 0;
  if (std::exchange(route.counted, counts) == counts) return;
  Instance& instance = route.group->second.instance;
  const int priority = route.submission->request.priority;
  Instance::Priorities& own = instance.priorities[route.caller];
  own.counts[priority] += counts ? 1 : -1;
  if (own.counts[priority] == 0) own.counts.erase(priority);
  std::optional<int> top;
  if (own.counts.size() > 1) top = own.counts.rbegin()->first;
  const bool is_news = std::exchange(own.inherited, top) != top;
  if (own.counts.empty()) instance.priorities.erase(route.caller);
  if (!is_news) return;
  for (const Instance::Worker& worker : instance.workers) {
    const LoadId model = instance.replicas[worker.replica].id;
    if (worker.device) caf::anon_send(worker.device, InheritPriority{model, route.caller, top});
  }
}

void Scheduler::count_granted(Route& route, int change) {
  route.granted += change;
  route.group->second.granted += change;
  route.group->second.queue.held_by(route.caller).places += change;
}

void Scheduler::count_held(Route& route, const Held& held, int change) {
  Group& group = route.group->second;
  if (held.paused) {
    route.paused += change;
  } else if (Remote* remote = group.remote(held.replica)) {
    remote->segments += change;
    remote->node->state.segments += change;
  } else {
    group.instance.segments[held.replica] += change;
  }
  if (!held.paused) {
    if (!route.retired) group.queue.held_by(route.caller).places += change;
    const std::pair where(route.caller, held.replica);
    group.held_on[where] += change;
    if (group.held_on[where] == 0) group.held_on.erase(where);
  }
  if (!held.paused || !group.lends_paused_slots(held.replica)) group.slots[held.replica] += change;
}

Scheduler::Route* Scheduler::active_route(RequestId id) {
  const auto found = routes_.find(id);
  return found != routes_.end() && !found->second.retired ? &found->second : nullptr;
}

void Scheduler::on(const WantSlot& want) {
  Route* route = active_route(want.claim.segment.request);
  if (route == nullptr) return;
  if (want.replaces) {
    if (!route->wanted) return;
    route->group->second.queue.erase(*route->wanted);
  }
  wait_in_queue(*route, want.claim);
  grant_slots(route->group->second);
}

void Scheduler::on(const ReturnSlot& returned) {
  Route* route = active_route(returned.id);
  if (route == nullptr) return;
  count_granted(*route, -1);
  grant_slots(route->group->second);
}

void Scheduler::on(RunSegment& run) {
  if (Route* route = active_route(run.claim.segment.request)) start_or_park(*route, std::move(run));
}

void Scheduler::on(const SlotsChanged& changed, const caf::strong_actor_ptr& worker) {
  for (const SlotChange& change : changed.changes) {
    const auto entry = routes_.find(change.segment.request);
    if (entry == routes_.end()) continue;
    Route& route = entry->second;
    const auto held = std::ranges::find(route.held, change.segment.index, &Held::index);
    if (held != route.held.end() && route.group->second.actor(held->replica) == worker)
      apply(change, entry, *held);
  }
}

void Scheduler::apply(const SlotChange& change, Routes::iterator entry, Held& held) {
  Route& route = entry->second;
  Group& group = route.group->second;
  Remote* remote = group.remote(held.replica);
  const bool was_full = remote != nullptr && remote->segments >= remote->holding.room;
  count_held(route, held, -1);
  if (change.kind == SlotChange::left) {
    route.held.erase(route.held.begin() + (&held - route.held.data()));
    group.queue.note_cost(route.caller, change.device_time);
    if (remote != nullptr) ++remote->node->state.total_segments;
    if (route.strikes.erase(change.segment.index) > 0) release_nodes(route, entry->first);
  } else {
    held.paused = change.kind == SlotChange::paused;
    count_held(route, held, 1);
    count_priority(route);
  }
  if (change.kind == SlotChange::resumed) return;
  try_suspects();
  if (was_full) grant_slots_after(route.group);
  settle(entry);
}

void Scheduler::retire(RequestId id, const Ending& ending) {
  const auto entry = routes_.find(id);
  if (entry == routes_.end()) return;
  Route& route = entry->second;
  Group& group = route.group->second;
  route.retired = true;
  // A worker may never give a segment back, and the caller would then be passed over for good.
  group.queue.held_by(route.caller).places -= static_cast<int>(route.held.size()) - route.paused;
  count_priority(route);
  if (route.wanted) group.queue.erase(*route.wanted);
  count_granted(route, -route.granted);
  const auto is_its_own = [&](const RunSegment& run) { return run.claim.segment.request == id; };
  group.parked.remove_if(is_its_own);
  if (!route.strikes.empty()) {
    suspects_.remove_if(is_its_own);
    release_nodes(route, id);
  }
  const bool leaves_by_itself = ending.succeeded() && group.way != Way::continuous;
  for (std::size_t replica = 0; !leaves_by_itself && replica < group.slots.size(); ++replica) {
    if (std::ranges::count(route.held, replica, &Held::replica) > 0)
      caf::anon_send(group.actor(replica), Withdraw{id});
  }
  settle(entry);
}

void Scheduler::settle(Routes::iterator entry) {
  const Route& route = entry->second;
  const auto group_entry = route.group;
  Group& group = group_entry->second;
  if (route.retired && route.held.empty()) {
    group.queue.leave(route.caller, parent_.now());
    if (--routes_by_caller_[route.caller] == 0) routes_by_caller_.erase(route.caller);
    routes_.erase(entry);
    if (--group.instance.requests == 0) changed_ = true;
    if (--group.requests == 0) {
      groups_.erase(group_entry);
      return;
    }
  }
  grant_slots(group);
}

std::span<ReplicaLoad> Scheduler::loads_of(Group& group) {
  const bool has_nodes = !group.instance.remotes.empty();
  group.slots.resize(group.first_node() + group.instance.remotes.size());
  loads_.assign(group.slots.size(), {});
  const bool is_shared = routes_by_caller_.size() > 1 || group.queue.is_shared(parent_.now());
  const auto for_all_callers = [&](int slots, std::size_t replica) {
    const bool may_grow = is_shared && group.lends_paused_slots(replica);
    return may_grow ? slots_for_several_callers(slots, group.way) : slots;
  };
  for (std::size_t i = 0; i < group.instance.replicas.size(); ++i) {
    const ModelReplica& replica = group.instance.replicas[i];
    if (!replica.model || !group.worker(i).takes_work()) continue;
    const int batch = replica.model->limits.max_batch;
    const int slots = for_all_callers(
        slot_limit(parent_.config(), group.way, batch, group.queue.usual_cost()), i);
    loads_[i] = {batch, group.instance.segments[i], slots - group.slots[i],
                 !group.lends_paused_slots(i),
                 has_nodes && group.slots[i] == 0 && group.instance.segments[i] > 0};
  }
  for (std::size_t i = group.first_node(); i < loads_.size(); ++i) {
    const Remote& remote = *group.remote(i);
    if (!remote.serves() || remote.node->kept_for) continue;
    const Holding& holding = remote.holding;
    const int slots = for_all_callers(
        slot_limit(parent_.config(), group.way, holding, group.queue.usual_cost()), i);
    const int segments = remote.node->state.segments;
    loads_[i] = {holding.batch_limit, segments,
                 std::min(slots - group.slots[i], holding.room - remote.segments), true,
                 group.slots[i] == 0 && segments > 0};
  }
  return loads_;
}

int Scheduler::free_slots(Group& group) {
  int free = 0;
  for (const ReplicaLoad& load : loads_of(group)) free += std::max(0, load.free_slots);
  return free - group.granted;
}

void Scheduler::wait_in_queue(Route& route, const Claim& claim) {
  route.wanted = claim;
  route.group->second.queue.push(claim);
}

void Scheduler::grant_slots(Group& group) {
  group.parked.remove_if(
      [&](RunSegment& run) { return try_to_start(routes_.at(run.claim.segment.request), run); });
  while (!group.queue.empty()) {
    const int free = free_slots(group);
    if (free <= 0) return;
    const TimePoint now = parent_.now();
    // A node's room is also wanted by the callers of the instance's other groups.
    const bool is_rationed = group.queue.is_shared(now) ||
                             (!group.instance.remotes.empty() && routes_by_caller_.size() > 1);
    const auto first = group.queue.first(now, [&](const FairQueue::Held& held, const Claim&) {
      return !is_rationed || leaves_room_for_others(held.places, 1, free);
    });
    if (!first) return;
    Claim claim = *first;
    group.queue.take(claim, now);
    Route& route = routes_.at(claim.segment.request);
    route.wanted.reset();
    route.slot_wait += now - std::exchange(claim.waiting_since, now);
    group.moved = true;
    if (route.submission->channel->is_ending()) continue;
    count_granted(route, 1);
    if (route.submission->segmenter) {
      caf::anon_send(parent_.actor_of(claim.segment.request),
                     SlotGranted{claim, segment_limit(parent_.config(), loads_of(group))});
    } else {
      start_or_park(route, {claim, whole_input(route.submission)});
    }
  }
}

void Scheduler::grant_slots_after(Groups::iterator last_served) {
  const InstanceId id = last_served->second.instance.id;
  const auto first = groups_.lower_bound({id, Way::serial, ""});
  const auto end = groups_.lower_bound({id + 1, Way::serial, ""});
  for (auto next = std::next(last_served); next != end; ++next) grant_slots(next->second);
  for (auto next = first; next != last_served; ++next) grant_slots(next->second);
}

bool Scheduler::try_to_start(Route& route, RunSegment& run) {
  Group& group = route.group->second;
  const auto loads = loads_of(group);
  for (std::size_t i = 0; routes_by_caller_.size() > 1 && i < loads.size(); ++i) {
    const auto own = group.held_on.find({route.caller, i});
    if (own != group.held_on.end()) loads[i].of_caller = own->second;
  }
  // What may have brought a node down is kept off the server while there are others.
  if (route.strikes.contains(run.claim.segment.index) && group.instance.is_on_a_node())
    std::ranges::fill(loads.first(group.first_node()), ReplicaLoad());
  auto home = run.stays ? route.last_replica : std::nullopt;
  if (route.submission->stays) home = home_of(route.submission->request.id, loads);
  if (home && loads[*home].batch_limit > 0) {
    const ReplicaLoad own = loads[*home];
    std::ranges::fill(loads, ReplicaLoad());
    loads[*home] = own;
  }
  const auto replica = choose_replica(loads);
  if (!replica) return false;
  count_granted(route, -1);
  hand_over(route, std::move(run), *replica);
  return true;
}

void Scheduler::start_or_park(Route& route, RunSegment run) {
  const auto strikes = route.strikes.find(run.claim.segment.index);
  if (strikes != route.strikes.end() && strikes->second >= strikes_of_a_suspect) {
    count_granted(route, -1);
    suspects_.push_back(std::move(run));
    try_suspects();
    return note_room();  // Its slot is free again.
  }
  if (!try_to_start(route, run)) route.group->second.parked.push_back(std::move(run));
}

void Scheduler::hand_over(Route& route, RunSegment run, std::size_t replica) {
  const Group& group = route.group->second;
  const Remote* remote = group.remote(replica);
  route.last_replica = replica;
  count_held(route, route.held.emplace_back(Held{run.claim.segment.index, replica}), 1);
  caf::anon_send(
      group.actor(replica),
      StartSegment{run.claim, route.submission, std::move(run.input),
                   parent_.actor_of(run.claim.segment.request),
                   std::exchange(route.policy_wait, {}), std::exchange(route.slot_wait, {}),
                   remote != nullptr ? remote->id : 0, run.stays});
}

void Scheduler::note_start(const Instance& instance, Instance::Role role) {
  try_suspects();
  for (auto& [key, group] : groups_) {
    if (&group.instance == &instance && group.role() == role) grant_slots(group);
  }
}

void Scheduler::use_new_room() {
  while (std::exchange(nodes_changed_, false)) {
    try_suspects();
    for (auto& [key, group] : groups_) grant_slots(group);
  }
}

void Scheduler::fail_all(const Instance& instance, std::optional<Instance::Role> role,
                         const Error& error) {
  for (const auto& [id, route] : routes_) {
    const Group& group = route.group->second;
    if (&group.instance == &instance && (!role || group.role() == role))
      route.submission->channel->fail(error);
  }
}

bool Scheduler::waits_with_reason(RequestId id) const {
  const auto found = routes_.find(id);
  if (found == routes_.end()) return false;
  const Route& route = found->second;
  const Group& group = route.group->second;
  // Ageing and the limit on a turn bound the wait for the device. A request whose segments stand
  // still elsewhere has no other excuse, since the room that it waits for may be what those hold.
  if (!route.held.empty())
    return std::ssize(route.held) > route.paused &&
           route.submission->segments_in_preprocessing == 0;
  if (route.wanted && group.moved) return true;
  const Instance& instance = group.instance;
  if (instance.is_on_a_node()) {
    return std::ranges::any_of(
        suspects_, [&](const RunSegment& run) { return run.claim.segment.request == id; });
  }
  if (instance.endpoint->local_work) return !instance.takes_work(group.role());
  // With no node in sight, only a deadline is a reason to wait beyond `stall_limit`.
  return route.submission->due || instance.awaits_fingerprint() ||
         std::ranges::any_of(instance.remotes, [](const Remote& remote) {
           return remote.is(Remote::Phase::loading);
         });
}

bool Scheduler::holds_others_up(RequestId id, bool room_is_wanted) const {
  const auto found = routes_.find(id);
  if (found == routes_.end()) return false;
  const Group& group = found->second.group->second;
  if (room_is_wanted && group.instance.closed && group.instance.bytes() > 0) return true;
  return std::ranges::any_of(found->second.held, [&](const Held& held) {
    const Remote* remote = group.remote(held.replica);
    const bool keeps_node =
        remote != nullptr && remote->node->kept_for == SegmentId{id, held.index};
    return held.paused &&
           (keeps_node || (!group.queue.empty() && !group.lends_paused_slots(held.replica)));
  });
}

void Scheduler::forget_movement() {
  for (auto& [key, group] : groups_) group.moved = false;
}

bool Scheduler::lacks_node(RequestId id) const {
  const auto found = routes_.find(id);
  if (found == routes_.end()) return false;
  const Instance& instance = found->second.group->second.instance;
  return !instance.endpoint->local_work && !instance.is_on_a_node();
}

int Scheduler::slots_in_use() const {
  int slots = 0;
  for (const auto& [key, group] : groups_)
    slots += std::reduce(group.slots.begin(), group.slots.end(), group.granted);
  return slots;
}

}  // namespace troupe::actors
