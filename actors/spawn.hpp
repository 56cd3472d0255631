#pragma once

#include <caf/fwd.hpp>

#include "actors/channel.hpp"
#include "actors/executor.hpp"
#include "messages/interfaces.hpp"
#include "troupe/config.hpp"

// How each actor is started. Its state is private to its own file. An actor with an owner quits
// when that owner does.
namespace troupe::actors {

using namespace messages;

/// What a runtime's actors have in common. Their clock is that of the actor system.
struct Environment {
  RuntimeConfig config;
  std::shared_ptr<Executors> executors;
  std::shared_ptr<Executor> readers;
  std::shared_ptr<Executor> workers;
};
using SharedEnvironment = std::shared_ptr<const Environment>;

struct RequestSetup {
  RequestId id = 0;
  int priority = 0;
  std::optional<Duration> timeout;
  std::shared_ptr<Segmenter> segmenter;
  std::shared_ptr<Channel> channel;
  SupervisorActor supervisor;
};

struct AdapterSetup {
  std::string kind;
  std::shared_ptr<Adapter> adapter;
  SupervisorActor owner;
};

struct SessionSetup {
  std::shared_ptr<StagedModel> model;
  StagedModel::Limits limits;
  DeviceActor device;
  AdapterActor owner;
};

struct StageSetup {
  Need stage = Need::nothing;
  int batch_limit = 1;
  DeviceActor device;
  SessionActor owner;
};

/// The caller then sends `Admit` to the supervisor.
RequestActor spawn_request(caf::actor_system& system, SharedEnvironment environment,
                           RequestSetup setup);
SupervisorActor spawn_supervisor(caf::actor_system& system, SharedEnvironment environment);
AdapterActor spawn_adapter(caf::actor_system& system, SharedEnvironment environment,
                           AdapterSetup setup);
SessionActor spawn_session(caf::actor_system& system, SharedEnvironment environment,
                           SessionSetup setup);
StageActor spawn_stage(caf::actor_system& system, SharedEnvironment environment, StageSetup setup);
DeviceActor spawn_device(caf::actor_system& system, SharedEnvironment environment,
                         SupervisorActor owner);

}  // namespace troupe::actors
