#pragma once

#include <deque>
#include <map>

#include "actors/policy/fair_queue.hpp"
#include "actors/supervisor/parent.hpp"

namespace troupe::actors {

/// Does for workflows what the scheduler does for models: it says who may cut a segment, and starts
/// an actor for each. What it grants is no model's slot, but one of `max_workflow_segments` places,
/// which bound the memory of cut input. Each depth has places of its own, so a parent never holds
/// one that its children need.
class Workflows {
 public:
  Workflows(const Parent& parent, const Endpoints& endpoints);

  void enter(const Claim& claim, std::shared_ptr<Submission> submission);
  bool has(RequestId id) const { return routes_.contains(id); }
  void on(const WantSlot& want);
  void on(const ReturnSlot& returned);
  void on(RunSegment& run);

  // These two take any request.
  void retire(RequestId id);
  /// Whether it waits for children or for a place. Those who hold it up have their own stall limit.
  bool waits_with_reason(RequestId id) const;

  /// Returns whether it was a workflow's actor.
  bool note_down(const caf::actor_addr& actor);
  int places_in_use() const;

 private:
  struct Level {
    FairQueue queue;
    int places = 0;  // In use.
  };

  /// It outlasts its request, until the actors of its segments have gone.
  struct Route {
    std::shared_ptr<Submission> submission;
    CallerId caller = 0;
    Duration policy_wait{};
    Duration place_wait{};
    std::optional<Claim> wanted;
    std::map<caf::actor_id, WorkerActor> actors;
    bool is_granted = false;  // It has a place for a segment that is still to be cut.
    bool is_retired = false;
  };
  using Routes = std::map<RequestId, Route>;

  Level& level_of(const Route& route) { return levels_.at(route.submission->depth); }
  void count_place(const Route& route, int change);
  void grant_places(Level& level);
  void start(Route& route, RunSegment run);
  /// Grants what is free, and forgets the route if it is done with.
  void settle(Routes::iterator entry);

  const Parent& parent_;
  const Endpoints& endpoints_;
  std::deque<Level> levels_;  // By depth.
  Routes routes_;
  std::map<caf::actor_addr, RequestId> requests_by_actor_;
};

}  // namespace troupe::actors
