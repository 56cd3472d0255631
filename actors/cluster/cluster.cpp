#include "troupe/cluster.hpp"

#include "actors/cluster/acceptor.hpp"
#include "actors/cluster/ends.hpp"
#include "actors/core.hpp"
#include "config/validate.hpp"

namespace troupe {

using namespace actors;

struct Cluster::Parts {
  std::optional<Credentials> credentials;
  Address address;
  std::shared_ptr<UseCounter> links = std::make_shared<UseCounter>();
  std::optional<Network> network;
  std::optional<Acceptor> acceptor;
};

Cluster::Cluster(Runtime& runtime, const ClusterConfig& config, ClusterLog log) {
  config::validate(config);
  parts_ = std::make_unique<Parts>(Credentials::from(config));
  Address& address = parts_->address;
  address =
      resolve({config.host.empty() ? "127.0.0.1" : config.host, config.port.value_or(0)}).front();
  if (!parts_->credentials && !address.is_loopback()) demand_credentials(config.host);
  Descriptor listener = listen_on(address);

  runtime.core().take_nodes(config.local_work);
  // The destructor waits for this use, so that no link logs after it.
  const auto on_transport =
      [&core = runtime.core(), log, links = parts_->links, most = config.max_nodes,
       places = std::make_shared<UseCounter>()](std::shared_ptr<Transport> transport) {
        const auto held_log = [log, use = links->acquire()](const std::string& words) {
          if (log) log(words);
        };
        spawn_link(core, {std::move(transport), held_log, places->acquire(most)});
      };
  Network& network =
      parts_->network.emplace(parts_->credentials, config.silence_limit, on_transport);
  parts_->acceptor.emplace(std::move(listener), network, std::move(log));
}

Cluster::~Cluster() {
  parts_->acceptor.reset();
  parts_->network.reset();
  parts_->links->wait();
}

std::string Cluster::address() const { return parts_->address.text(); }

}  // namespace troupe
