#pragma once

#include <span>

#include "messages/values.hpp"

namespace troupe::actors {

/// One replica, as a group of compatible requests sees it.
struct ReplicaLoad {
  int batch_limit = 0;  ///< 0 if it takes no work now.
  int segments = 0;     ///< Held for any group, not counting those that are paused.
  int free_slots = 0;   ///< Of this group's. Below 0 after paused segments have resumed.
  /// It gets nothing unless it has a free slot: a node, or a batch with a limit of its model's.
  bool is_strict = false;
  bool busy_with_others = false;  ///< It has segments, but none of this group.
  int of_caller = 0;  ///< Its segments of this group and caller; 0 if there is no other caller.
};

/// Where a segment goes. In this order, it prefers a replica with a free slot; one where its caller
/// has fewer than two segments, since a caller gets its share only where it has work; one that is
/// idle or has a compatible batch; the fewest segments for the batch limit; and the larger limit.
std::optional<std::size_t> choose_replica(std::span<const ReplicaLoad> replicas);

/// Where a node puts the segments of a request that must stay together. It keeps no record of them,
/// so this depends only on the request's id and on which replicas take work.
std::optional<std::size_t> home_of(const std::string& id, std::span<const ReplicaLoad> replicas);

/// A group's slots on one replica. `usual_cost` is that of its runs, or 0 if none is known.
int slot_limit(const RuntimeConfig& config, Way way, int batch_limit,
               messages::Duration usual_cost);

/// Likewise on a node. A continuous batch gets one more for each device, to cover the trip there.
int slot_limit(const RuntimeConfig& config, Way way, const messages::Holding& holding,
               messages::Duration usual_cost);

/// What `slots` become while there are several callers. One of them may hold all that there were,
/// so half as many again are added for the others. Runs end one by one, so two callers each need
/// one under way and one ready, beside the room that they leave.
constexpr int slots_for_several_callers(int slots, Way way) {
  return std::max(slots + (slots + 1) / 2, way < Way::continuous ? 6 : 0);
}

/// The segments that one request may have cut and not yet joined.
int segment_limit(const RuntimeConfig& config, std::span<const ReplicaLoad> replicas);

/// How many segments a workflow's request may have cut and not yet joined.
int workflow_segment_limit(const RuntimeConfig& config);

}  // namespace troupe::actors
