#pragma once

#include <map>

#include "actors/policy/backoff.hpp"
#include "actors/supervisor/remote.hpp"

namespace troupe::actors {

/// What the generations of one model have in common. It only refers to its parts.
struct ModelKey {
  const std::shared_ptr<const messages::Endpoint>& endpoint;
  const std::string& name;
  const messages::WantedFingerprint& wanted_fingerprint;
};

/// One generation of one model: its replicas, and the actors that run them. A request stays with
/// the instance that it came to.
struct Instance {
  /// An instance is ready once no replica is on its way, though each serves as soon as it is
  /// loaded. It goes through the phases again for a spare.
  enum class Phase { measuring, awaiting_room, loading, ready, failed };

  /// Which of a replica's workers runs a way.
  enum Role { adapter, session };
  static Role role_for(Way way) { return way == Way::staged ? session : adapter; }

  struct Worker {
    messages::WorkerActor actor;
    messages::DeviceActor device;  ///< The last that it was told of.
    Backoff backoff;
    std::optional<Error> dismissal;  ///< Why it has been told to quit, until it has.

    bool takes_work() const { return actor && !dismissal; }
  };

  struct Replica {
    messages::LoadId id = 0;
    std::string device;  ///< With an empty placement, unknown until it is loaded.
    Phase phase = Phase::measuring;
    std::optional<Error> problem;  ///< Why it has failed.
    int losses_before = 0;         ///< The instance's, when this was placed.
    std::size_t bytes = 0;
    std::shared_ptr<const messages::LoadedModel> model;  ///< While it is ready.
    bool has_own_batch_limit = false;  ///< The model's, which its workers outlast.
    int segments = 0;                  ///< That its workers hold, unless they are paused.
    std::array<Worker, 2> workers;
  };

  /// Of one caller's requests, unless they are paused.
  struct Priorities {
    std::map<int, int> counts;
    std::optional<int> inherited;  ///< What the devices were last told.
  };

  messages::InstanceId id = 0;
  std::shared_ptr<const messages::Endpoint> endpoint;
  std::string name;
  messages::WantedFingerprint wanted_fingerprint;
  std::optional<std::string> fingerprint;  ///< In a cluster it comes first, before any replica.
  Phase phase = Phase::measuring;
  messages::TimePoint since;  ///< In this phase, or idle.
  bool closed = false;        ///< It takes no more requests, and goes after its last.
  bool pinned = false;        ///< Loaded ahead, so it stays when idle.
  int requests = 0;
  std::map<messages::CallerId, Priorities> priorities;
  std::int64_t generation = 0;
  std::vector<Replica> replicas;  ///< In the order of the placement. None is ever removed.
  std::vector<Remote> remotes;    ///< Likewise none is removed.
  std::int64_t nodes_asked = 0;   ///< Of all that have ever joined.
  int losses = 0;                 ///< Of replicas, with their devices.
  std::array<bool, 2> wanted{};   ///< Workers of a role start when a request first needs one.
  std::vector<std::shared_ptr<messages::Awaited>> awaiting_load;
  std::vector<std::shared_ptr<void>> awaiting_unload;

  bool is_used() const { return requests > 0 || !awaiting_load.empty(); }
  bool is_worth_loading() const { return is_used() || (pinned && !closed); }
  bool is_of(const ModelKey& key) const {
    return endpoint == key.endpoint && name == key.name &&
           wanted_fingerprint == key.wanted_fingerprint;
  }
  ModelKey key() const { return {endpoint, name, wanted_fingerprint}; }
  bool awaits_fingerprint() const {
    return (endpoint->codec || wanted_fingerprint) && !fingerprint;
  }

  bool is_on_a_node() const { return std::ranges::any_of(remotes, &Remote::serves); }
  /// If there are nodes, and none has the model or is loading it: one that says why.
  const Remote* refusal_by_all_nodes() const {
    const Remote* refusal = nullptr;
    for (const Remote& remote : remotes) {
      if (remote.serves() || remote.is(Remote::Phase::loading)) return nullptr;
      if (remote.is(Remote::Phase::unloadable) ||
          (refusal == nullptr && remote.is(Remote::Phase::declined)))
        refusal = &remote;
    }
    return refusal;
  }

  bool has_replica(Phase in_phase) const {
    return std::ranges::count(replicas, in_phase, &Replica::phase) > 0;
  }

  /// On this machine.
  bool takes_work(Role role) const {
    return std::ranges::any_of(
        replicas, [&](const Replica& replica) { return replica.workers.at(role).takes_work(); });
  }

  std::size_t bytes() const {
    std::size_t sum = 0;
    for (const Replica& replica : replicas) sum += replica.bytes;
    return sum;
  }
};

}  // namespace troupe::actors
