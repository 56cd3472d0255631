#include "actors/supervisor/workers.hpp"

#include <caf/send.hpp>

namespace troupe::actors {
namespace {

constexpr std::array roles{Instance::adapter, Instance::session};

std::string role_name(Instance::Role role) {
  return role == Instance::session ? "session" : "adapter";
}

}  // namespace

std::optional<Error> Workers::problem_of(const Instance::Replica& replica, Role role) const {
  if (!replica.model) return replica.problem;
  if (role == Instance::session &&
      dynamic_cast<StagedModel*>(replica.model->model.get()) == nullptr) {
    return Error(ErrorCode::internal,
                 "the adapter planned the staged way, but loaded no StagedModel");
  }
  if (replica.workers.at(role).backoff.given_up(parent_.now())) {
    return Error(ErrorCode::internal,
                 "the " + role_name(role) + " has failed too often to be restarted");
  }
  return devices_.problem_of(replica.device);
}

std::optional<Error> Workers::problem_of(const Instance& instance, Role role) const {
  if (instance.phase != Instance::Phase::ready || instance.is_on_a_node()) return std::nullopt;
  if (!instance.endpoint->local_work) {
    // Requests wait for a node that would take the model, but not for one that could load it.
    const Remote* refusal = instance.refusal_by_all_nodes();
    if (refusal != nullptr && refusal->is(Remote::Phase::unloadable)) return refusal->error();
  }
  std::optional<Error> first;
  for (const Instance::Replica& replica : instance.replicas) {
    if (!replica.model) continue;
    auto problem = problem_of(replica, role);
    // If the device is lost, a spare may still take over.
    if (!problem || devices_.is_lost(replica.device)) return std::nullopt;
    if (!first) first = std::move(problem);
  }
  return first;
}

void Workers::examine(const Instance& instance, Holding& holding) const {
  Holding own;
  for (const Instance::Replica& replica : instance.replicas) {
    auto problem = problem_of(replica, Instance::adapter);
    if (!problem && replica.workers.at(Instance::session).backoff.given_up(parent_.now()))
      problem = problem_of(replica, Instance::session);
    if (problem) holding.problem = problem->what();
    if (problem || !replica.model) continue;
    ++own.devices;
    own.batch_limit += replica.model->limits.max_batch;
  }
  if (own.devices == 0) return;
  own.phase = Holding::Phase::ready;
  holding = own;
}

void Workers::tend(Instance& instance) {
  for (const Role role : roles) {
    if (!instance.wanted.at(role)) continue;
    bool started = false;
    for (Instance::Replica& replica : instance.replicas) started |= tend(instance, replica, role);
    // Slots are granted after all have started, or the first would get all the waiting work.
    if (started) scheduler_.note_start(instance, role);
    if (const auto problem = problem_of(instance, role)) {
      instance.wanted.at(role) = false;
      scheduler_.fail_all(instance, role, *problem);
    }
  }
}

bool Workers::tend(const Instance& instance, Instance::Replica& replica, Role role) {
  Instance::Worker& worker = replica.workers.at(role);
  if (worker.dismissal) return false;
  if (auto problem = problem_of(replica, role)) {
    worker.device = nullptr;
    if (!worker.actor) return false;
    // What it holds moves only when it has gone, so that nothing runs in two places.
    worker.dismissal = std::move(problem);
    caf::anon_send_exit(worker.actor, caf::exit_reason::user_shutdown);
    return false;
  }
  if (!replica.model) return false;
  if (!worker.actor && parent_.now() < worker.backoff.ready_at()) {
    parent_.wake_by(worker.backoff.ready_at());
    return false;
  }
  const DeviceActor device = devices_.actor_for(replica.device);
  if (!device || (worker.actor && worker.device == device)) return false;
  worker.device = device;
  for (const auto& [caller, own] : instance.priorities) {
    if (own.inherited) caf::anon_send(device, InheritPriority{replica.id, caller, own.inherited});
  }
  if (worker.actor) {
    caf::anon_send(worker.actor, UseDevice{device});
    return false;
  }
  const auto spawn = role == Instance::session ? spawn_session : spawn_adapter;
  worker.actor = spawn(parent_.system, parent_.environment,
                       {replica.model, device, parent_.self, devices_.thread_of(replica.device)});
  parent_.watch(caf::actor_cast<caf::actor>(worker.actor));
  return true;
}

void Workers::note_down(Instance& instance, const caf::down_msg& down) {
  for (Instance::Replica& replica : instance.replicas) {
    for (const Role role : roles) {
      Instance::Worker& worker = replica.workers.at(role);
      if (worker.actor != down.source) continue;
      worker.actor = nullptr;
      if (const auto dismissal = std::exchange(worker.dismissal, std::nullopt))
        return scheduler_.move_work_of(worker, *dismissal);
      worker.backoff.note_death(parent_.config().restarts, parent_.now());
      return scheduler_.fail_work_of(worker, death_of(role_name(role), down.reason));
    }
  }
}

}  // namespace troupe::actors
