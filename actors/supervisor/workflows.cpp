#include "actors/supervisor/workflows.hpp"

#include <caf/send.hpp>

#include "actors/policy/routing.hpp"

namespace troupe::actors {

Workflows::Workflows(const Parent& parent, const Endpoints& endpoints)
    : parent_(parent), endpoints_(endpoints) {
  for (int depth = 0; depth < WorkflowStep::most_depth; ++depth)
    levels_.emplace_back(FairQueue(parent.config().scheduling));
}

void Workflows::enter(const Claim& claim, std::shared_ptr<Submission> submission) {
  const Duration policy_wait = claim.waiting_since - submission->arrival;
  const Route& route =
      routes_[claim.segment.request] = {std::move(submission), claim.caller, policy_wait};
  level_of(route).queue.enter(route.caller, parent_.now());
  on(WantSlot{claim});
}

void Workflows::retire(RequestId id) {
  const auto entry = routes_.find(id);
  if (entry == routes_.end()) return;
  Route& route = entry->second;
  route.is_retired = true;
  if (route.wanted) level_of(route).queue.erase(*route.wanted);
  if (std::exchange(route.is_granted, false)) count_place(route, -1);
  for (const auto& [number, actor] : route.actors) caf::anon_send(actor, Withdraw{id});
  settle(entry);
}

void Workflows::on(const WantSlot& want) {
  Route& route = routes_.at(want.claim.segment.request);
  FairQueue& queue = level_of(route).queue;
  if (want.replaces) {
    if (!route.wanted) return;
    queue.erase(*route.wanted);
  }
  route.wanted = want.claim;
  queue.push(want.claim);
  grant_places(level_of(route));
}

void Workflows::on(const ReturnSlot& returned) {
  Route& route = routes_.at(returned.id);
  route.is_granted = false;
  count_place(route, -1);
  grant_places(level_of(route));
}

void Workflows::on(RunSegment& run) {
  Route& route = routes_.at(run.claim.segment.request);
  start(route, std::move(run));
}

bool Workflows::waits_with_reason(RequestId id) const {
  const auto entry = routes_.find(id);
  if (entry == routes_.end()) return false;
  const Route& route = entry->second;
  if (route.submission->segments_in_preprocessing > 0) return false;
  return route.wanted || !route.actors.empty();
}

bool Workflows::note_down(const caf::actor_addr& actor) {
  const auto gone = requests_by_actor_.extract(actor);
  if (gone.empty()) return false;
  const auto entry = routes_.find(gone.mapped());
  entry->second.actors.erase(actor.id());
  count_place(entry->second, -1);
  settle(entry);
  return true;
}

int Workflows::places_in_use() const {
  int places = 0;
  for (const Level& level : levels_) places += level.places;
  return places;
}

void Workflows::count_place(const Route& route, int change) {
  Level& level = level_of(route);
  level.places += change;
  level.queue.held_by(route.caller).places += change;
}

void Workflows::grant_places(Level& level) {
  const RuntimeConfig& config = parent_.config();
  const TimePoint now = parent_.now();
  while (!level.queue.empty() && level.places < config.max_workflow_segments) {
    const auto first = level.queue.first(now, [&](const FairQueue::Held& held, const Claim&) {
      return !level.queue.is_shared(now) ||
             leaves_room_for_others(held.places, 1, config.max_workflow_segments - level.places);
    });
    if (!first) return;
    Claim claim = *first;
    level.queue.take(claim, now);
    Route& route = routes_.at(claim.segment.request);
    route.wanted.reset();
    route.place_wait += now - std::exchange(claim.waiting_since, now);
    route.is_granted = true;
    count_place(route, 1);
    if (route.submission->segmenter) {
      caf::anon_send(parent_.actor_of(claim.segment.request),
                     SlotGranted{claim, workflow_segment_limit(config)});
    } else {
      start(route, {claim, {std::move(route.submission->request.payload)}});
    }
  }
}

void Workflows::start(Route& route, RunSegment run) {
  const RequestId id = run.claim.segment.request;
  route.is_granted = false;
  StartSegment segment{run.claim,
                       route.submission,
                       std::move(run.input),
                       parent_.actor_of(id),
                       std::exchange(route.policy_wait, {}),
                       std::exchange(route.place_wait, {})};
  const WorkerActor actor = spawn_workflow(parent_.system, parent_.environment,
                                           {std::move(segment), endpoints_, parent_.self});
  route.actors.emplace(actor.id(), actor);
  requests_by_actor_.emplace(actor.address(), id);
  parent_.watch(caf::actor_cast<caf::actor>(actor));
}

void Workflows::settle(Routes::iterator entry) {
  const Route& route = entry->second;
  Level& level = level_of(route);
  if (route.is_retired && route.actors.empty()) {
    level.queue.leave(route.caller, parent_.now());
    routes_.erase(entry);
  }
  grant_places(level);
}

}  // namespace troupe::actors
