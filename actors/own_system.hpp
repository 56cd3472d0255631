#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>

namespace troupe::actors {

/// The actor system of a runtime whose host has none.
struct OwnSystem {
  struct Config : caf::actor_system_config {
    Config();
  };

  Config config;
  caf::actor_system system{config};
};

}  // namespace troupe::actors
