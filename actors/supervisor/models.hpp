#pragma once

#include <caf/send.hpp>
#include <list>

#include "actors/supervisor/instance.hpp"

// The supervisor's side of its dealings with the model manager.
namespace troupe::actors {

/// Makes `instances` match the manager's. Those that it has dropped leave their workers and nodes.
inline void copy_instances(std::vector<ModelInstance> models, std::list<Instance>& instances) {
  instances.remove_if([&](const Instance& instance) {
    if (std::ranges::count(models, instance.id, &ModelInstance::id) > 0) return false;
    for (const Instance::Worker& worker : instance.workers) {
      if (worker.actor) caf::anon_send_exit(worker.actor, caf::exit_reason::user_shutdown);
    }
    for (const Remote& remote : instance.remotes) {
      if (remote.node != nullptr) caf::anon_send(remote.node->link, DropModel{remote.id});
    }
    return true;
  });
  instances.resize(models.size());  // Both are in the order of age, so new ones come last.
  for (auto model = models.begin(); Instance & instance : instances) {
    static_cast<ModelInstance&>(instance) = std::move(*model++);
    for (std::size_t replica = instance.segments.size(); replica < instance.replicas.size();
         ++replica) {
      instance.segments.push_back(0);
      instance.workers.push_back({replica, Instance::adapter});
      instance.workers.push_back({replica, Instance::session});
    }
  }
}

inline void tell_usage(const ModelManagerActor& manager, Instance& instance, bool is_replaced) {
  const Remote* refusal = instance.refusal_by_all_nodes();
  ModelUsage usage{.id = instance.id,
                   .has_requests = instance.requests > 0,
                   .is_drained = instance.closed && instance.requests == 0,
                   .is_replaced = is_replaced,
                   .is_on_a_node = instance.is_on_a_node(),
                   .refusal = refusal != nullptr ? refusal->error().what() : ""};
  if (std::exchange(instance.usage, usage) != usage) caf::anon_send(manager, std::move(usage));
}

inline void report_on(const Instance& instance, std::vector<ModelState>& models) {
  const auto name_of = [](ModelPhase phase) {
    constexpr std::array names{"measuring", "awaiting_room", "loading", "ready", "failed"};
    return names.at(static_cast<int>(phase));
  };
  const bool draining = instance.closed && instance.phase >= ModelPhase::ready;
  if (draining && instance.requests == 0) return;  // The manager is about to drop it.
  ModelState state{.endpoint_kind = instance.endpoint->kind,
                   .model_name = instance.name,
                   .phase = draining ? "draining" : name_of(instance.phase),
                   .generation = instance.generation,
                   .memory_bytes = instance.bytes(),
                   .requests = instance.requests};
  for (const ModelReplica& replica : instance.replicas) {
    state.replicas.push_back({replica.device, name_of(replica.phase),
                              replica.problem ? replica.problem->what() : "", replica.bytes,
                              replica.model ? replica.model->limits.max_batch : 0});
  }
  for (const Instance::Worker& worker : instance.workers) state.restarts += worker.backoff.deaths();
  models.push_back(std::move(state));
}

}  // namespace troupe::actors
