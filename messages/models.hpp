#pragma once

#include "messages/values.hpp"

// What the model manager tells the supervisor about the models.
namespace troupe::messages {

/// What the generations of one model have in common.
struct ModelKey {
  std::shared_ptr<const Endpoint> endpoint;
  std::string name;
  WantedFingerprint wanted_fingerprint;

  bool is_of(const ModelKey& other) const {
    return endpoint == other.endpoint && name == other.name &&
           wanted_fingerprint == other.wanted_fingerprint;
  }
};

/// An instance is ready once none of its replicas is still to be loaded, though each serves as soon
/// as it is ready itself. The instance goes through the phases again for a spare.
enum class ModelPhase { measuring, awaiting_room, loading, ready, failed };

struct ModelReplica {
  LoadId id = 0;
  std::string device;  ///< With an empty placement, unknown until it is loaded.
  ModelPhase phase = ModelPhase::measuring;
  std::optional<Error> problem;  ///< Why it has failed.
  int losses_before = 0;         ///< Replicas that its instance had lost when this was placed.
  std::size_t bytes = 0;
  std::shared_ptr<const LoadedModel> model;  ///< Set while it is ready.
  bool has_own_batch_limit = false;          ///< Kept here, because its workers outlast `model`.

  /// The other members change only together with the phase.
  bool operator==(const ModelReplica& other) const {
    return id == other.id && phase == other.phase;
  }
};

/// One generation of one model. A request stays with the instance that it came to.
struct ModelInstance : ModelKey {
  InstanceId id = 0;
  std::optional<std::string> fingerprint;  ///< In a cluster it is found before any replica loads.
  ModelPhase phase = ModelPhase::measuring;
  std::optional<Error> failure;
  bool closed = false;  ///< It takes no more requests, and goes after its last.
  std::int64_t generation = 0;
  std::vector<ModelReplica> replicas;  ///< In the order of the placement. None is ever removed.

  bool awaits_fingerprint() const {
    return (endpoint->codec || wanted_fingerprint) && !fingerprint;
  }
  std::size_t bytes() const {
    std::size_t sum = 0;
    for (const ModelReplica& replica : replicas) sum += replica.bytes;
    return sum;
  }
};

inline Error other_weights(const std::string& model) {
  return {ErrorCode::model_unavailable,
          "the node has other weights under the name " + model + " than the server"};
}

inline Error loss_of(const std::string& device, const std::string& reason) {
  return DeviceLost("the device " + device + " is lost: " + reason);
}

}  // namespace troupe::messages
