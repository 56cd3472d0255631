#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <memory>

namespace troupe::actors {

/// The actor system of a runtime whose host has none. Its constructor throws if its threads cannot
/// be started, and it may be destroyed on any thread.
class OwnSystem {
 public:
  OwnSystem();
  ~OwnSystem();

  caf::actor_system& system() { return system_; }

  /// Call it after spawning an actor from a thread that is not the system's. CAF leaves a reference
  /// to the system on that thread, and the system's destructor would wait for it to go.
  static void release_this_thread();

 private:
  class Threads;
  class Coordinator;
  struct Config : caf::actor_system_config {
    explicit Config(Threads& threads);
  };

  std::unique_ptr<Threads> threads_;
  Config config_;
  caf::actor_system system_{config_};
};

}  // namespace troupe::actors
