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
  worker.wanted = true;
  return groups_
      .emplace(std::move(key), Group{instance, worker, way, FairQueue(parent_.config().scheduling)})
      .first;
}

void Router::enter(Newcomer newcomer, Instance& instance) {
  const auto entry = group_for(*newcomer.submission, instance);
  Group& group = entry->second;
  ++group.requests;
  if (instance.requests++ == 0 || !group.worker.actor) changed_ = true;
  FairQueue::Account& account = group.line.enter(newcomer.submission->request.caller);
  routes_[newcomer.claim.segment.request] = {.submission = std::move(newcomer.submission),

                                             .group = entry,
                                             .account = &account,
                                             .policy_wait = newcomer.policy_wait};
  on(WantSlot{newcomer.claim});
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
    group.slots += kind == SlotChange::resumed ? 1 : -1;
    if (kind == SlotChange::left) {
      --route.held;
      if (device_time > Duration()) group.line.note_cost(*route.account, device_time);
      settle(entry);
    } else {
      route.paused += kind == SlotChange::paused ? 1 : -1;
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
    route.group->second.slots -= std::exchange(route.held, 0) - std::exchange(route.paused, 0);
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
  const Group& group = found->second.group->second;
  return !group.worker.actor || (found->second.wanted && group.moved);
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
