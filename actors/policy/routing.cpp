#include "actors/policy/routing.hpp"

#include <tuple>

namespace troupe::actors {

using messages::Duration;

std::optional<std::size_t> choose_replica(std::span<const ReplicaLoad> replicas) {
  const auto rank = [](const ReplicaLoad& replica) {
    return std::tuple(
        replica.free_slots <= 0, std::min(replica.of_caller, 2), replica.busy_with_others,
        static_cast<double>(replica.segments) / replica.batch_limit, -replica.batch_limit);
  };
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < replicas.size(); ++i) {
    if (replicas[i].batch_limit == 0 || (replicas[i].is_strict && replicas[i].free_slots <= 0))
      continue;
    if (!best || rank(replicas[i]) < rank(replicas[*best])) best = i;
  }
  return best;
}

std::optional<std::size_t> home_of(const std::string& id, std::span<const ReplicaLoad> replicas) {
  std::vector<std::size_t> working;
  for (std::size_t i = 0; i < replicas.size(); ++i) {
    if (replicas[i].batch_limit > 0) working.push_back(i);
  }
  if (working.empty()) return std::nullopt;
  return working[std::hash<std::string>()(id) % working.size()];
}

int slot_limit(const RuntimeConfig& config, Way way, int batch_limit, Duration usual_cost) {
  if (way == Way::continuous) return batch_limit;
  if (way == Way::staged) return batch_limit + config.segments_ahead;
  // One run under way and one ready, and more only if they are so short that they share a turn.
  constexpr std::int64_t most_extra = 126;
  const Duration turn = config.scheduling.run_turn_budget;
  const std::int64_t extra = usual_cost > Duration() ? std::min(most_extra, turn / usual_cost) : 0;
  return 2 * (way == Way::serial ? 1 : batch_limit) + static_cast<int>(extra);
}

int slot_limit(const RuntimeConfig& config, Way way, const messages::Holding& holding,
               Duration usual_cost) {
  const int batch_limit = (holding.batch_limit + holding.devices - 1) / holding.devices;
  const int on_the_way = way == Way::continuous ? 1 : 0;
  return holding.devices * (slot_limit(config, way, batch_limit, usual_cost) + on_the_way);
}

int segment_limit(const RuntimeConfig& config, std::span<const ReplicaLoad> replicas) {
  if (config.max_segments_per_request > 0) return config.max_segments_per_request;
  // The last quarter is left for other requests. However small its batch, a replica needs one
  // segment under way and one ready.
  int segments = 0;
  for (const ReplicaLoad& replica : replicas) {
    if (replica.batch_limit > 0) segments += std::max(2, replica.batch_limit * 3 / 4);
  }
  return segments;
}

int workflow_segment_limit(const RuntimeConfig& config) {
  if (config.max_segments_per_request > 0) return config.max_segments_per_request;
  return std::max(2, config.max_workflow_segments / 8);
}

}  // namespace troupe::actors
