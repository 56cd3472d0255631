#pragma once

#include <caf/actor.hpp>
#include <caf/actor_clock.hpp>
#include <caf/actor_system.hpp>

#include "actors/spawn.hpp"

namespace troupe::actors {

/// What the supervisor lends to its parts, which run within its handlers.
struct Parent {
  caf::actor_system& system;
  SharedEnvironment environment;
  SupervisorActor self;
  ModelManagerActor manager;
  std::function<void(const caf::actor&)> watch;
  std::function<void(TimePoint)> wake_by;
  std::function<const RequestActor&(RequestId)> actor_of;

  const RuntimeConfig& config() const { return environment->config; }
  TimePoint now() const { return system.clock().now(); }
};

}  // namespace troupe::actors
