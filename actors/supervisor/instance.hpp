#pragma once

#include <map>

#include "actors/policy/backoff.hpp"
#include "messages/interfaces.hpp"

namespace troupe::actors {

/// One load of one model, and the actors that run it. A request stays with the one it came to.
struct Instance {
  enum class Phase { measuring, awaiting_room, loading, ready, failed };

  /// An adapter actor or a session. It is started when a request first needs it.
  struct Worker {
    messages::WorkerActor actor;
    messages::DeviceActor device;  ///< The last that it was told of.
    Backoff backoff;
    bool wanted = false;
  };

  messages::LoadId id = 0;
  std::shared_ptr<const messages::Endpoint> endpoint;
  std::string name;
  Phase phase = Phase::measuring;
  messages::TimePoint since;  ///< In this phase, or idle.
  std::size_t bytes = 0;
  bool closed = false;  ///< It takes no more requests, and goes after its last.
  bool pinned = false;  ///< Loaded ahead, so it stays when idle.
  int requests = 0;
  std::map<int, int> priorities;  ///< How many of its requests have each, unless they are paused.
  std::optional<int> urged;       ///< What its device was last told.
  std::int64_t generation = 0;
  std::shared_ptr<const messages::LoadedModel> model;
  std::array<Worker, 2> workers;
  std::vector<std::shared_ptr<messages::Awaited>> awaiting_load;
  std::vector<std::shared_ptr<void>> awaiting_unload;

  Worker& worker_for(Way way) { return workers[way == Way::staged ? 1 : 0]; }
  bool is_used() const { return requests > 0 || !awaiting_load.empty(); }
  bool is_of(const messages::Endpoint& other, const std::string& model_name) const {
    return endpoint.get() == &other && name == model_name;
  }
};

}  // namespace troupe::actors
