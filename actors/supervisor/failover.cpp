// The scheduler's part for work whose worker, device or node has gone.
#include <caf/send.hpp>

#include "actors/supervisor/scheduler.hpp"

namespace troupe::actors {

Scheduler::Where Scheduler::with(const Instance::Worker& worker) {
  return [&worker](const Group& group, std::size_t replica) {
    return group.remote(replica) == nullptr && &group.worker(replica) == &worker;
  };
}

void Scheduler::take_back_from(const Where& where,
                               const std::function<void(Route&, SegmentId, bool paused)>& then) {
  std::vector<RequestId> affected;
  for (auto& [id, route] : routes_) {
    const Group& group = route.group->second;
    const auto was_there = [&](const Held& held) { return where(group, held.replica); };
    for (const Held& held : route.held) {
      if (!was_there(held)) continue;
      count_held(route, held, -1);
      if (!route.submission->channel->is_ending()) then(route, {id, held.index}, held.paused);
    }
    if (std::erase_if(route.held, was_there) == 0) continue;
    count_priority(route);
    release_nodes(route, id);
    affected.push_back(id);
  }
  // Slots are granted only after all are back in the queue, so that they go in fair order.
  for (const RequestId id : affected) settle(routes_.find(id));
}

void Scheduler::run_again(Route& route, SegmentId segment, const std::optional<Error>& error) {
  const Submission& submission = *route.submission;
  if (submission.way == Way::staged)
    return caf::anon_send(parent_.actor_of(segment.request), SegmentLost{segment.index, error});
  submission.channel->rewind();
  wait_in_queue(route, {.segment = segment,
                        .priority = submission.request.priority,
                        .due = submission.due,
                        .waiting_since = submission.arrival,
                        .caller = route.caller});
}

void Scheduler::fail_work_of(const Instance::Worker& worker, const Error& error) {
  take_back_from(with(worker),
                 [&](Route& route, SegmentId, bool) { route.submission->channel->fail(error); });
}

void Scheduler::move_work_of(const Instance::Worker& worker, const Error& error) {
  take_back_from(with(worker), [&](Route& route, SegmentId segment, bool) {
    const Submission& submission = *route.submission;
    if (!submission.endpoint->can_run_again() || submission.has_started())
      return submission.channel->fail(error);
    run_again(route, segment, error);
  });
}

int Scheduler::move_work_of(const JoinedNode& node, const Instance* only) {
  const auto where = [&](const Group& group, std::size_t replica) {
    const Remote* remote = group.remote(replica);
    return remote != nullptr && remote->node == &node &&
           (only == nullptr || &group.instance == only);
  };
  const int running = node.state.segments;
  const auto on_trial = node.kept_for;
  int moved = 0;
  take_back_from(where, [&](Route& route, SegmentId segment, bool paused) {
    // If the node was leaving anyway, its end is no evidence against its segments.
    if (!node.draining && on_trial == segment && running == (paused ? 0 : 1)) {
      return route.submission->channel->fail(
          Error(ErrorCode::internal,
                "a segment of the request was on two nodes when they were lost, and then brought "
                "down node " +
                    node.state.name + ", where it ran alone"));
    }
    if (!node.draining) ++route.strikes[segment.index];
    run_again(route, segment, std::nullopt);
    ++moved;
  });
  note_room();
  return moved;
}

void Scheduler::try_suspects() {
  suspects_.remove_if(
      [&](RunSegment& run) { return try_alone(routes_.at(run.claim.segment.request), run); });
}

/// Sets a node aside for a suspect, which starts once that node has finished its other work. At
/// most half of the nodes are set aside, or the only one.
bool Scheduler::try_alone(Route& route, RunSegment& run) {
  Group& group = route.group->second;
  const auto loads = loads_of(group);
  const auto start_on = [&](std::optional<std::size_t> replica) {
    if (replica) hand_over(route, std::move(run), *replica);
    return replica.has_value();
  };
  int serving = 0;
  int kept = 0;
  std::optional<std::size_t> least_busy;
  for (std::size_t i = group.first_node(); i < loads.size(); ++i) {
    const Remote& remote = *group.remote(i);
    if (remote.node != nullptr && remote.node->kept_for == run.claim.segment) {
      if (remote.serves()) return remote.node->state.segments == 0 && start_on(i);
      remote.node->kept_for.reset();
      note_room();
    }
    if (!remote.serves()) continue;
    ++serving;
    if (remote.node->kept_for) {
      ++kept;
    } else if (!least_busy || loads[i].segments < loads[*least_busy].segments) {
      least_busy = i;
    }
  }
  if (serving == 0) return start_on(choose_replica(loads));
  if (!least_busy || kept >= std::max(1, serving / 2)) return false;
  JoinedNode& node = *group.remote(*least_busy)->node;
  node.kept_for = run.claim.segment;
  return node.state.segments == 0 && start_on(least_busy);
}

void Scheduler::release_nodes(const Route& route, RequestId id) {
  for (const Remote& remote : route.group->second.instance.remotes) {
    if (remote.node == nullptr) continue;
    std::optional<SegmentId>& kept_for = remote.node->kept_for;
    if (!kept_for || kept_for->request != id) continue;
    const auto is_it = [&](const RunSegment& run) { return run.claim.segment == kept_for; };
    if (std::ranges::count(route.held, kept_for->index, &Held::index) > 0 ||
        std::ranges::any_of(suspects_, is_it))
      continue;
    kept_for.reset();
    note_room();
  }
}

}  // namespace troupe::actors
