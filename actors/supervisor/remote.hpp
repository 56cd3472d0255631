#pragma once

#include "messages/interfaces.hpp"

namespace troupe::actors {

/// A machine that has joined. One that comes back is another node.
struct JoinedNode {
  messages::LinkActor link;
  NodeState state;  ///< Without its phase and models.
  bool draining = false;
  /// It takes nothing but this segment, which may be what brought two others down.
  std::optional<messages::SegmentId> kept_for;
};

/// An instance on one node.
struct Remote {
  using Phase = messages::Holding::Phase;

  JoinedNode* node = nullptr;  ///< Null once it has left; a later one then gets this entry.
  messages::LoadId id = 0;
  messages::Holding holding;
  int segments = 0;  ///< Without those that are paused.
  int failures = 0;  ///< Since it was last ready.
  std::optional<messages::TimePoint> retry_at;

  bool is(Phase phase) const {
    return node != nullptr && !node->draining && holding.phase == phase;
  }
  bool serves() const { return is(Phase::ready); }
  Error error() const {
    return {ErrorCode::model_unavailable, "on node " + node->state.name + ": " + holding.problem};
  }
};

}  // namespace troupe::actors
