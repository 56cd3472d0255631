#pragma once

#include "actors/supervisor/devices.hpp"
#include "actors/supervisor/scheduler.hpp"

namespace troupe::actors {

inline std::string role_name(Instance::Role role) {
  return role == Instance::session ? "session" : "adapter";
}

/// Keeps the adapter actors and sessions of loaded replicas running on their devices.
class Workers {
 public:
  using Role = Instance::Role;

  Workers(const Parent& parent, Devices& devices, Scheduler& scheduler)
      : parent_(parent), devices_(devices), scheduler_(scheduler) {}

  /// The error for requests of this role, if no replica of the instance is worth waiting for.
  std::optional<Error> problem_of(const Instance& instance, Role role) const {
    if (instance.phase != ModelPhase::ready || instance.is_on_a_node()) return std::nullopt;
    if (!instance.endpoint->local_work) {
      // If all nodes decline the model, requests wait for a new node; if a load fails, they fail.
      const Remote* refusal = instance.refusal_by_all_nodes();
      if (refusal != nullptr && refusal->is(Remote::Phase::unloadable)) return refusal->error();
    }
    std::optional<Error> first;
    for (const Instance::Worker& worker : instance.workers) {
      const ModelReplica& replica = instance.replicas[worker.replica];
      if (worker.role != role || !replica.model) continue;
      auto problem = problem_of(instance, worker);
      // If the device is lost, a spare may still take over.
      if (!problem || devices_.is_lost(replica.device)) return std::nullopt;
      if (!first) first = std::move(problem);
    }
    return first;
  }

  /// Adds what the instance can do to what a node says of the model.
  void examine(const Instance& instance, Holding& holding) const {
    Holding own;
    for (std::size_t i = 0; i < instance.replicas.size(); ++i) {
      const ModelReplica& replica = instance.replicas[i];
      const Instance::Worker& session = instance.worker(i, Instance::session);
      auto problem = problem_of(instance, instance.worker(i, Instance::adapter));
      if (!problem && session.backoff.given_up(parent_.now()))
        problem = problem_of(instance, session);
      if (problem) holding.problem = problem->what();
      if (problem || !replica.model) continue;
      ++own.devices;
      own.batch_limit += replica.model->limits.max_batch;
    }
    if (own.devices == 0) return;
    own.phase = Holding::Phase::ready;
    holding = own;
  }

  /// Starts what is wanted and due, dismisses what cannot go on, and ends the requests that have
  /// nothing to wait for.
  void tend(Instance& instance) {
    for (const Role role : {Instance::adapter, Instance::session}) {
      if (!instance.wanted.at(role)) continue;
      bool started = false;
      for (Instance::Worker& worker : instance.workers)
        started |= worker.role == role && tend(instance, worker);
      // Slots are granted after all have started, or the first would get all the waiting work.
      if (started) scheduler_.note_start(instance, role);
      if (const auto problem = problem_of(instance, role)) {
        instance.wanted.at(role) = false;
        scheduler_.fail_all(instance, role, *problem);
      }
    }
  }

  void note_down(Instance& instance, const caf::down_msg& down) {
    for (Instance::Worker& worker : instance.workers) {
      if (worker.actor != down.source) continue;
      worker.actor = nullptr;
      if (const auto dismissal = std::exchange(worker.dismissal, std::nullopt))
        return scheduler_.move_work_of(worker, *dismissal);
      worker.backoff.note_death(parent_.config().restarts, parent_.now());
      return scheduler_.fail_work_of(worker, death_of(role_name(worker.role), down.reason));
    }
  }

 private:
  std::optional<Error> problem_of(const Instance& instance, const Instance::Worker& worker) const {
    const ModelReplica& replica = instance.replicas[worker.replica];
    if (!replica.model) return replica.problem;
    if (worker.role == Instance::session &&
        dynamic_cast<StagedModel*>(replica.model->model.get()) == nullptr) {
      return Error(ErrorCode::internal,
                   "the adapter planned the staged way, but loaded no StagedModel");
    }
    if (worker.backoff.given_up(parent_.now())) {
      return Error(ErrorCode::internal,
                   "the " + role_name(worker.role) + " has failed too often to be restarted");
    }
    return devices_.problem_of(replica.device);
  }

  /// Returns whether a worker has started.
  bool tend(const Instance& instance, Instance::Worker& worker) {
    const ModelReplica& replica = instance.replicas[worker.replica];
    if (worker.dismissal) return false;
    if (auto problem = problem_of(instance, worker)) {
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
    const auto spawn = worker.role == Instance::session ? spawn_session : spawn_adapter;
    worker.actor = spawn(parent_.system, parent_.environment,
                         {replica.model, device, parent_.self, devices_.thread_of(replica.device)});
    parent_.watch(caf::actor_cast<caf::actor>(worker.actor));
    return true;
  }

  const Parent& parent_;
  Devices& devices_;
  Scheduler& scheduler_;
};

}  // namespace troupe::actors
