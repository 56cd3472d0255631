#include "actors/supervisor/workers.hpp"

#include "actors/actor_base.hpp"

namespace troupe::actors {
namespace {

constexpr std::array one_way_for_each_worker{Way::serial, Way::staged};

std::string role_of(Way way) { return way == Way::staged ? "session" : "adapter"; }

}  // namespace

std::optional<Error> Workers::problem_of(Instance& instance, Way way) const {
  if (!instance.model) return std::nullopt;
  if (way == Way::staged && dynamic_cast<StagedModel*>(instance.model->model.get()) == nullptr) {
    return Error(ErrorCode::internal,
                 "the adapter planned the staged way, but loaded no StagedModel");
  }
  if (instance.worker_for(way).backoff.given_up(parent_.now())) {
    return Error(ErrorCode::internal,
                 "the " + role_of(way) + " has failed too often to be restarted");
  }
  return devices_.problem_of(instance.model->limits.device);
}

void Workers::tend(Instance& instance) {
  for (const Way way : one_way_for_each_worker) {
    if (instance.model && instance.worker_for(way).wanted) tend(instance, way);
  }
}

void Workers::tend(Instance& instance, Way way) {
  Instance::Worker& worker = instance.worker_for(way);
  if (const auto problem = problem_of(instance, way)) {
    if (worker.actor) caf::anon_send_exit(worker.actor, caf::exit_reason::user_shutdown);
    worker = {.backoff = worker.backoff};
    router_.fail_all(instance, &worker, *problem);
    return router_.note_loss(worker, *problem);
  }
  if (!worker.actor && parent_.now() < worker.backoff.ready_at()) {
    return parent_.wake_by(worker.backoff.ready_at());
  }
  const DeviceActor device = devices_.actor_for(instance.model->limits.device);
  if (!device || (worker.actor && worker.device == device)) return;
  worker.device = device;
  if (instance.urged) caf::anon_send(device, Urge{instance.id, instance.urged});
  if (worker.actor) return caf::anon_send(worker.actor, UseDevice{device});
  const auto spawn = way == Way::staged ? spawn_session : spawn_adapter;
  worker.actor = spawn(
      parent_.system, parent_.environment,
      {instance.model, device, parent_.self, devices_.thread_of(instance.model->limits.device)});
  parent_.watch(caf::actor_cast<caf::actor>(worker.actor));
  router_.note_start(worker);
}

void Workers::note_down(Instance& instance, const caf::down_msg& down) {
  for (const Way way : one_way_for_each_worker) {
    Instance::Worker& worker = instance.worker_for(way);
    if (worker.actor != down.source) continue;
    worker.actor = nullptr;
    worker.backoff.note_death(parent_.config().restarts, parent_.now());
    router_.note_loss(worker, death_of(role_of(way), down.reason));
  }
}

}  // namespace troupe::actors
