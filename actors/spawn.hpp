#pragma once

#include <caf/error.hpp>
#include <caf/message.hpp>

#include "actors/environment.hpp"
#include "messages/interfaces.hpp"

// How each actor is started. Its state is private to its own file. An actor with an owner quits
// when that owner does.
namespace troupe::actors {

/// Why an actor has gone.
inline std::string cause_of(const caf::error& reason) {
  const bool has_text = reason && reason.context().match_elements<std::string>();
  return has_text ? reason.context().get_as<std::string>(0) : "its actor was ended";
}

/// Why `part` has gone, as an error for the requests that it held.
inline Error death_of(const std::string& part, const caf::error& reason) {
  return {ErrorCode::internal, "the " + part + " failed: " + cause_of(reason)};
}

struct RequestSetup {
  RequestId id = 0;
  std::shared_ptr<Submission> submission;
  SupervisorActor supervisor;
};

struct WorkerSetup {
  std::shared_ptr<const LoadedModel> model;
  DeviceActor device;
  SupervisorActor owner;
  std::shared_ptr<Executor> device_thread;
};

struct WorkflowSetup {
  StartSegment segment;
  Endpoints endpoints;  ///< Those that its children may use.
  SupervisorActor owner;
};

struct StageSetup {
  Activity activity = Activity::prepare;
  std::shared_ptr<const LoadedModel> model;
  DeviceActor device;
  SessionActor owner;
  SupervisorActor supervisor;
};

struct DeviceSetup {
  std::string name;
  std::shared_ptr<Executor> thread;  ///< It outlasts the actor, so a restart overlaps no turn.
  SupervisorActor owner;
};

SupervisorActor spawn_supervisor(caf::actor_system& system, SharedEnvironment environment);
ModelManagerActor spawn_model_manager(caf::actor_system& system, SharedEnvironment environment,
                                      SupervisorActor owner);
RequestActor spawn_request(caf::actor_system& system, SharedEnvironment environment,
                           RequestSetup setup);
WorkerActor spawn_adapter(caf::actor_system& system, SharedEnvironment environment,
                          WorkerSetup setup);
WorkerActor spawn_session(caf::actor_system& system, SharedEnvironment environment,
                          WorkerSetup setup);
WorkerActor spawn_workflow(caf::actor_system& system, SharedEnvironment environment,
                           WorkflowSetup setup);
StageActor spawn_stage(caf::actor_system& system, SharedEnvironment environment, StageSetup setup);
DeviceActor spawn_device(caf::actor_system& system, SharedEnvironment environment,
                         DeviceSetup setup);

}  // namespace troupe::actors
