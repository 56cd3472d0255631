#include "actors/supervisor/router.hpp"

#include <caf/send.hpp>

#include "actors/channel.hpp"

namespace troupe::actors {

Router::Groups::iterator Router::group_for(const Submission& submission, Instance& instance) {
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
  Instance::Worker& worker = instance.worker_for(way);
  return groups_
      .emplace(std::move(key), Group{instance, worker, way, FairQueue(parent_.config().scheduling)})
      .first;
}

void Router::enter(Newcomer newcomer, Instance& instance) {
  const auto entry = group_for(*newcomer.submission, instance);
  Group& group = entry->second;
  ++group.requests;
  group.worker.wanted = true;
  if (instance.requests++ == 0 || !group.worker.actor) changed_ = true;
  FairQueue::Account& account = group.line.enter(newcomer.submission->request.caller);
  Route& route = routes_[newcomer.claim.segment.request];
  route = {.submission = std::move(newcomer.submission),
           .group = entry,
           .account = &account,
           .policy_wait = newcomer.policy_wait};
  count_priority(route);
  on(WantSlot{newcomer.claim});
}

void Router::count_priority(Route& route) {
  const bool counts = !route.retired && route.paused == 0;
  if (std::exchange(route.counted, counts) == counts) return;
  Instance& instance = route.group->second.instance;
  const int priority = route.submission->request.priority;
  instance.priorities[priority] += counts ? 1 : -1;
  if (instance.priorities[priority] == 0) instance.priorities.erase(priority);
  std::optional<int> top;
  if (instance.priorities.size() > 1) top = instance.priorities.rbegin()->first;
  if (std::exchange(instance.urged, top) == top) return;
  for (const auto& worker : instance.workers) {
    if (worker.device) caf::anon_send(worker.device, Urge{instance.id, top});
  }
}

bool Router::lends_paused_slots(const Group& group) {
  return group.way != Way::continuous || !group.instance.model->has_own_batch_limit;
}

Router::Route* Router::live(RequestId id) {
  const auto found = routes_.find(id);
  return found != routes_.end() && !found->second.retired ? &found->second : nullptr;
}

void Router::on(const WantSlot& want) {
  Route* route = live(want.claim.segment.request);
  if (route == nullptr) return;
  route->wanted = want.claim;
  route->group->second.line.push(*route->account, want.claim, parent_.now());
  grant_slots(route->group->second);
}

void Router::on(const ReturnSlot& returned) {
  Route* route = live(returned.id);
  if (route == nullptr) return;
  --route->granted;
  --route->group->second.slots;
  grant_slots(route->group->second);
}

void Router::on(RunSegment& run) {
  if (Route* route = live(run.claim.segment.request)) start_segment(*route, std::move(run));
}

void Router::on(const SlotsChanged& changed, const caf::strong_actor_ptr& worker) {
  for (const auto& [id, kind, device_time] : changed.changes) {
    const auto entry = routes_.find(id);
    if (entry == routes_.end() || entry->second.group->second.worker.actor != worker) continue;
    Route& route = entry->second;
    Group& group = route.group->second;
    if (kind == SlotChange::left) {
      --group.slots;
      --route.held;
      if (device_time > Duration()) group.line.note_cost(*route.account, device_time);
      settle(entry);
    } else {
      const int change = kind == SlotChange::paused ? 1 : -1;
      route.paused += change;
      if (lends_paused_slots(group)) group.slots -= change;
      count_priority(route);
      if (kind == SlotChange::paused) grant_slots(group);
    }
  }
}

void Router::retire(RequestId id, const Ending& ending) {
  const auto entry = routes_.find(id);
  if (entry == routes_.end()) return;
  Route& route = entry->second;
  Group& group = route.group->second;
  route.retired = true;
  count_priority(route);
  if (route.wanted) group.line.erase(*route.account, *route.wanted, parent_.now());
  group.slots -= std::exchange(route.granted, 0);
  std::erase_if(group.parked,
                [&](const RunSegment& run) { return run.claim.segment.request == id; });
  const bool leaves_by_itself = ending.succeeded() && group.way != Way::continuous;
  if (route.held > 0 && !leaves_by_itself) caf::anon_send(group.worker.actor, Withdraw{id});
  settle(entry);
}

void Router::settle(Routes::iterator entry) {
  const Route& route = entry->second;
  const auto group_entry = route.group;
  Group& group = group_entry->second;
  if (route.retired && route.held == 0) {
    group.line.leave(*route.account);
    routes_.erase(entry);
    if (--group.instance.requests == 0) {
      if (group.instance.phase == Instance::Phase::ready) group.instance.since = parent_.now();
      changed_ = true;
    }
    if (--group.requests == 0) {
      groups_.erase(group_entry);
      return;
    }
  }
  grant_slots(group);
}

int Router::slot_limit(const Group& group) const {
  const int batch = group.way == Way::serial ? 1 : group.instance.model->limits.max_batch;
  if (group.way == Way::continuous) return batch;
  if (group.way == Way::staged) return batch + parent_.config().segments_ahead;
  // One run under way and one ready, and more only if they are so short that they share a turn.
  constexpr std::int64_t most_extra = 126;
  const Duration cost = group.line.usual_cost();
  const Duration turn = parent_.config().scheduling.run_turn_budget;
  return 2 * batch + static_cast<int>(cost > Duration() ? std::min(most_extra, turn / cost) : 0);
}

void Router::grant_slots(Group& group) {
  if (!group.worker.actor || group.line.empty()) return;
  const TimePoint now = parent_.now();
  for (const int limit = slot_limit(group); group.slots < limit && !group.line.empty();) {
    Claim claim = group.line.pop(now);
    Route& route = routes_.at(claim.segment.request);
    route.wanted.reset();
    route.slot_wait += now - std::exchange(claim.waiting_since, now);
    group.moved = true;
    if (route.submission->channel->is_ending()) continue;
    ++group.slots;
    ++route.granted;
    if (route.submission->segmenter) {
      caf::anon_send(parent_.actor_of(claim.segment.request), SlotGranted{claim});
    } else {
      start_segment(route,
                    {claim, group.way == Way::staged ? std::move(route.submission->request.payload)
                                                     : Payload()});
    }
  }
}

void Router::start_segment(Route& route, RunSegment run) {
  Group& group = route.group->second;
  if (!group.worker.actor) return group.parked.push_back(std::move(run));
  --route.granted;
  ++route.held;
  caf::anon_send(
      group.worker.actor,
      StartSegment{run.claim, route.submission, std::move(run.payload),
                   parent_.actor_of(run.claim.segment.request),
                   std::exchange(route.policy_wait, {}), std::exchange(route.slot_wait, {})});
}

void Router::note_start(const Instance::Worker& worker) {
  for (auto& [key, group] : groups_) {
    if (&group.worker != &worker) continue;
    for (RunSegment& run : std::exchange(group.parked, {})) on(run);
    grant_slots(group);
  }
}

void Router::note_loss(const Instance::Worker& worker, const Error& error) {
  for (auto next = routes_.begin(); next != routes_.end();) {
    const auto entry = next++;
    Route& route = entry->second;
    if (route.held == 0 || &route.group->second.worker != &worker) continue;
    route.submission->channel->fail(error);
    Group& group = route.group->second;
    group.slots -= route.held - (lends_paused_slots(group) ? route.paused : 0);
    route.held = route.paused = 0;
    settle(entry);
  }
}

void Router::fail_all(const Instance& instance, const Instance::Worker* worker,
                      const Error& error) {
  for (const auto& [id, route] : routes_) {
    const Group& group = route.group->second;
    if (&group.instance == &instance && (worker == nullptr || &group.worker == worker)) {
      route.submission->channel->fail(error);
    }
  }
}

bool Router::waits_with_reason(RequestId id) const {
  const auto found = routes_.find(id);
  if (found == routes_.end()) return false;
  const Route& route = found->second;
  const Group& group = route.group->second;
  // Ageing and the limit on a turn bound the wait for the device.
  const bool on_device =
      route.held > route.paused && !route.submission->channel->is_preprocessing();
  return !group.worker.actor || on_device || (route.wanted && group.moved);
}

bool Router::holds_others_up(RequestId id, bool room_is_wanted) const {
  const auto found = routes_.find(id);
  if (found == routes_.end()) return false;
  const Group& group = found->second.group->second;
  if (room_is_wanted && group.instance.closed && group.instance.bytes > 0) return true;
  return found->second.paused > 0 && !lends_paused_slots(group) && !group.line.empty();
}

void Router::forget_movement() {
  for (auto& [key, group] : groups_) group.moved = false;
}

int Router::slots_in_use() const {
  int slots = 0;
  for (const auto& [key, group] : groups_) slots += group.slots;
  return slots;
}

}  // namespace troupe::actors
