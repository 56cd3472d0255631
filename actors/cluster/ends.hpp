#pragma once

#include "actors/cluster/transport.hpp"
#include "messages/values.hpp"
#include "troupe/cluster.hpp"

// The actors at the two ends of a transport. Each lives in its runtime's system for as long as the
// transport lasts, and quits with the supervisor.
namespace troupe::actors {

class Core;

struct LinkSetup {
  std::shared_ptr<Transport> transport;
  ClusterLog log;
  std::shared_ptr<void> place;  ///< Counts towards `max_nodes`. If null, the node is refused.
};

/// The server's end. To the supervisor it is a worker.
void spawn_link(Core& core, LinkSetup setup);

/// How an agent's transport has ended.
struct Parting {
  bool had_joined = false;
  std::string problem;
  bool is_final = false;  ///< Another try cannot help.
};

struct AgentSetup {
  std::shared_ptr<Transport> transport;
  ClusterLog log;
  ClusterConfig config;                    ///< With a name.
  std::function<void(Parting)> on_parted;  ///< Called when the agent quits.
};

/// The node's end, which runs what the server sends as requests of its own runtime. The result
/// makes it leave once its work is done or the given time has passed, and holds the actor.
std::function<void(messages::Duration)> spawn_agent(Core& core, AgentSetup setup);

}  // namespace troupe::actors
