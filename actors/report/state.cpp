#include "troupe/state.hpp"

#include <algorithm>
#include <numeric>

#include "base/json.hpp"

namespace troupe {
namespace {

using base::Json;

template <class Value, class Keep>
Json by_status(const ByStatus<Value>& values, Keep keep) {
  Json::Members members;
  for (int i = 0; i < ByStatus<Value>::size; ++i) {
    const auto status = static_cast<Status>(i);
    if (keep(values[status])) members.emplace_back(name_of(status), values[status]);
  }
  return Json::object(members);
}

Json child_json(const ChildRecord& child) {
  return Json::object({
      {"request_id", child.request_id},
      {"endpoint_kind", child.endpoint_kind},
      {"model_name", child.model_name},
      {"submit_ts", child.submit_ts},
      {"ended_ts", child.ended_ts},
      {"error", child.error},
      {"finish_reason", child.finish_reason},
  });
}

Json record_json(const RequestRecord& record) {
  Json::Members members{
      {"request_id", record.request_id},
      {"endpoint_kind", record.endpoint_kind},
      {"model_name", record.model_name},
      {"caller", record.caller},
      {"backend", record.backend},
      {"response_streaming", record.response_streaming},
      {"status", name_of(record.status)},
      {"submit_ts", record.submit_ts},
      {"updated_ts", record.updated_ts},
      {"deadline_ts", record.deadline_ts},
      {"error", record.error},
      {"finish_reason", record.finish_reason},
      {"meta", record.meta},
      {"profile", record.profile.by_name()},
      {"lifecycle_timestamps",
       by_status(record.lifecycle_timestamps, [](auto time) { return time.has_value(); })},
  };
  if (!record.parent_id.empty()) members.emplace_back("parent_id", record.parent_id);
  if (record.child_count > 0) {
    members.emplace_back("child_count", record.child_count);
    members.emplace_back("children", Json::list(record.children, child_json));
  }
  return Json::object(members);
}

Json registry_json(const State& state) {
  return Json::object({
      {"active_count", state.registry.active_count},
      {"recent_count", state.registry.recent_requests.size()},
      {"recent_limit", state.config.reports.recent_limit},
      {"active_requests", Json::list(state.registry.active_requests, record_json)},
      {"recent_requests", Json::list(state.registry.recent_requests, record_json)},
  });
}

bool policy_allows(const State& state) {
  return std::ranges::none_of(state.admission, &AdmissionMetric::blocks);
}

Json policy_json(const State& state) {
  Json::Members limits;
  Json::Members values;
  std::vector<Json> blocked;
  for (const auto& [metric, value, limit, blocks] : state.admission) {
    limits.emplace_back(metric, limit);
    values.emplace_back(metric, value);
    if (blocks)
      blocked.push_back(Json::object({{"metric", metric}, {"value", value}, {"limit", limit}}));
  }
  return Json::object({
      {"enabled", state.config.admission.enabled},
      {"allowed", policy_allows(state)},
      {"blocked_reasons", Json::list(blocked)},
      {"config", Json::object(limits)},
      {"metrics", Json::object(values)},
      {"observed_at", state.observed_at},
  });
}

Json::Members queue_members(const QueueState& queue, const char* completed = "total_completed") {
  return {
      {"waiting_count", queue.waiting_count},
      {"waiting_request_ids", Json::list(queue.waiting_request_ids)},
      {"running_count", queue.running_count},
      {"peak_waiting", queue.peak_waiting},
      {"total_submitted", queue.total_submitted},
      {completed, queue.total_completed},
  };
}

Json decode_json(const State& state) {
  const QueueState& pending = state.queue(Activity::dispatch);
  const QueueState& active = state.queue(Activity::decode);
  std::vector<std::string> active_ids = active.running_request_ids;
  active_ids.insert(active_ids.end(), active.waiting_request_ids.begin(),
                    active.waiting_request_ids.end());
  const int active_count = active.waiting_count + active.running_count;
  return Json::object({
      {"pending_jobs", pending.waiting_count},
      {"pending_request_ids", Json::list(pending.waiting_request_ids)},
      {"active_request_count", active_count},
      {"active_request_ids", Json::list(active_ids)},
      {"prefill_done", active_count > 0},
      {"decode_step_index_max", active.most_steps},
      {"total_cycles", pending.total_turns + active.total_turns},
      {"prefill_cycles", pending.total_turns},
      {"step_cycles", active.total_turns},
      {"has_work", active_count + pending.waiting_count + pending.running_count > 0},
      {"updated_at", state.observed_at},
  });
}

Json::Members arbiter_members(const DeviceState& device) {
  const auto turns = [&](Activity activity) { return device.turns.at(static_cast<int>(activity)); };
  return {
      {"total_ticks", std::accumulate(device.turns.begin(), device.turns.end(), device.idle_turns)},
      {"total_idle_ticks", device.idle_turns},
      {"total_prepare_dispatches", turns(Activity::prepare)},
      {"total_decode_dispatches", turns(Activity::dispatch)},
      {"total_decode_runtime_ticks", turns(Activity::decode)},
      {"total_finalize_dispatches", turns(Activity::finalize)},
      {"total_runs", turns(Activity::run)},
      {"decode_budget_remaining", device.decode_budget_remaining},
      {"last_stage", device.last_stage},
      {"last_reason", device.last_reason},
      {"last_observed_at", device.last_observed_at},
  };
}

/// The turns of all devices, and the last choice of any.
Json arbiter_json(const State& state) {
  const SchedulingConfig& scheduling = state.config.scheduling;
  DeviceState all{.decode_budget_remaining = scheduling.decode_burst};
  for (const DeviceState& device : state.devices) {
    const DeviceState before = all;
    if (device.last_observed_at > all.last_observed_at) all = device;
    all.idle_turns = before.idle_turns + device.idle_turns;
    std::ranges::transform(before.turns, device.turns, all.turns.begin(), std::plus());
  }
  Json::Members members = arbiter_members(all);
  members.emplace_back("last_policy_allowed", policy_allows(state));
  members.emplace_back("config",
                       Json::object({{"decode_burst", scheduling.decode_burst},
                                     {"stage_ageing_ms", scheduling.stage_ageing.count()}}));
  return Json::object(members);
}

Json device_json(const DeviceState& device) {
  return Json::object({
      {"name", device.name},
      {"problem", device.problem},
      {"restarts", device.restarts},
      {"busy_seconds", device.busy_seconds},
      {"arbiter", Json::object(arbiter_members(device))},
  });
}

Json replica_json(const ReplicaState& replica) {
  return Json::object({
      {"device", replica.device},
      {"phase", replica.phase},
      {"problem", replica.problem},
      {"memory_bytes", replica.memory_bytes},
      {"batch_limit", replica.batch_limit},
  });
}

Json model_json(const ModelState& model) {
  return Json::object({
      {"endpoint_kind", model.endpoint_kind},
      {"model_name", model.model_name},
      {"phase", model.phase},
      {"replicas", Json::list(model.replicas, replica_json)},
      {"generation", model.generation},
      {"memory_bytes", model.memory_bytes},
      {"requests", model.requests},
      {"restarts", model.restarts},
  });
}

Json node_json(const NodeState& node) {
  const auto model_json = [](const NodeModelState& model) {
    return Json::object({{"endpoint_kind", model.endpoint_kind},
                         {"model_name", model.model_name},
                         {"phase", model.phase},
                         {"problem", model.problem},
                         {"batch_limit", model.batch_limit},
                         {"room", model.room}});
  };
  const auto device_json = [](const NodeDeviceState& device) {
    return Json::object({{"name", device.name},
                         {"problem", device.problem},
                         {"busy_seconds", device.busy_seconds}});
  };
  return Json::object({
      {"name", node.name},
      {"address", node.address},
      {"phase", node.phase},
      {"joined_at", node.joined_at},
      {"segments", node.segments},
      {"total_segments", node.total_segments},
      {"memory_bytes", node.memory_bytes},
      {"models", Json::list(node.models, model_json)},
      {"devices", Json::list(node.devices, device_json)},
  });
}

Json cluster_json(const ClusterState& cluster) {
  return Json::object({
      {"takes_nodes", cluster.takes_nodes},
      {"local_work", cluster.local_work},
      {"total_joined", cluster.total_joined},
      {"total_lost", cluster.total_lost},
      {"total_reruns", cluster.total_reruns},
      {"nodes", Json::list(cluster.nodes, node_json)},
  });
}

}  // namespace

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, ByStatus<int>::size> names{
      "NEW",        "VALIDATED", "CPU_PREPARING", "GPU_PREPARING", "READY_FOR_PREFILL",
      "QUEUED",     "RUNNING",   "PREFILLING",    "ACTIVE_DECODE", "READY_FOR_FINALIZE",
      "FINALIZING", "STREAMING", "COMPLETED",     "FAILED"};
  return names.at(static_cast<int>(status));
}

std::string_view name_of(Activity activity) {
  constexpr std::array<std::string_view, activity_count> names{"prepare", "dispatch", "decode",
                                                               "finalize", "run"};
  return names.at(static_cast<int>(activity));
}

bool State::drained() const {
  return registry.active_count == 0 && slots_in_use == 0 && workflow_segments == 0 &&
         jobs.job_count == 0 && std::ranges::all_of(queues, [](const QueueState& queue) {
           return queue.total_submitted == queue.total_completed;
         });
}

std::string to_json(const RequestRecord& record) { return record_json(record).text(); }

std::string to_json(const State& state) {
  Json::Members dispatcher = queue_members(state.queue(Activity::dispatch), "total_dispatched");
  dispatcher.emplace_back("last_policy_snapshot", policy_json(state));
  const Json jobs = Json::object({
      {"job_count", state.jobs.job_count},
      {"request_ids", Json::list(state.jobs.request_ids)},
      {"total_submitted", state.jobs.total_submitted},
      {"total_finished", state.jobs.total_finished},
      {"reserved_cache_bytes", state.jobs.reserved_cache_bytes},
  });
  const Json models = Json::object({
      {"generation", state.generation},
      {"memory_bytes", state.memory_bytes},
      {"models", Json::list(state.models, model_json)},
  });
  const Json summary = Json::object({
      {"status_counts", by_status(state.registry.status_counts, [](auto) { return true; })},
      {"slots_in_use", state.slots_in_use},
  });
  const Json report = Json::object({
      {"request_registry", registry_json(state)},
      {"engine_policy", policy_json(state)},
      {"engine_arbiter_state", arbiter_json(state)},
      {"engine_prepare_state", Json::object(queue_members(state.queue(Activity::prepare)))},
      {"engine_dispatcher_state", Json::object(dispatcher)},
      {"engine_decode_runtime_state", decode_json(state)},
      {"engine_finalize_state", Json::object(queue_members(state.queue(Activity::finalize)))},
      {"engine_run_state", Json::object(queue_members(state.queue(Activity::run)))},
      {"engine_job_registry", jobs},
      {"engine_drained", state.drained()},
      {"model_registry", models},
      {"stage_summary", summary},
      {"devices", Json::list(state.devices, device_json)},
      {"cluster", cluster_json(state.cluster)},
  });
  return report.text();
}

}  // namespace troupe
