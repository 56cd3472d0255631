#pragma once

#include <caf/fwd.hpp>

#include "actors/executor.hpp"
#include "actors/use_counter.hpp"
#include "messages/values.hpp"

namespace troupe::actors {

using namespace messages;

/// What a runtime runs on.
struct Host {
  caf::actor_system* system = nullptr;   ///< Null for one of its own.
  std::shared_ptr<Executors> executors;  ///< Null for threads.
};

/// What a runtime's actors have in common. Their clock is that of the actor system.
struct Environment {
  RuntimeConfig config;
  std::shared_ptr<Executors> executors;
  std::shared_ptr<Executor> readers;
  std::shared_ptr<Executor> workers;
  /// Apart from the workers, since these jobs hold places in a batch and must not wait behind
  /// others.
  std::shared_ptr<Executor> postprocessors;
  std::shared_ptr<Executor> loaders;
  std::shared_ptr<Executor> unloaders;
  std::shared_ptr<Executor> callbacks;
  std::shared_ptr<UseCounter> callbacks_in_use = std::make_shared<UseCounter>();
  std::shared_ptr<UseCounter> actors = std::make_shared<UseCounter>();
  /// Seconds since 1970 at the clock's zero. Reports use it, so they never run backwards.
  double clock_origin = 0;

  double timestamp(TimePoint time) const {
    return clock_origin + std::chrono::duration<double>(time.time_since_epoch()).count();
  }
};
using SharedEnvironment = std::shared_ptr<const Environment>;

}  // namespace troupe::actors
