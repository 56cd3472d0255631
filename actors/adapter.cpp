#include <map>

#include "actors/actor_base.hpp"

namespace troupe::actors {
namespace {

/// Loads the models of one kind, and makes their sessions.
class AdapterState final : public ActorBase<AdapterState, AdapterActor> {
 public:
  AdapterState(caf::actor_config& actor_config, SharedEnvironment environment, AdapterSetup setup)
      : ActorBase(actor_config, std::move(environment)), setup_(std::move(setup)) {}

  void start() {
    monitor(setup_.owner);
    loader_ = environment()->executors->make(1);
  }

  void on_down(const caf::down_msg& /*owner*/) { quit(); }

  void on_exit() override { setup_ = {}; }

  void on(LoadModel& load) {
    run_on(*loader_, [adapter = setup_.adapter, name = load.name] {
      LoadEnded ended{name, {}, {}, {}};
      ended.error = error_from([&] {
        ended.model = adapter->load(name);
        if (!ended.model) throw Error(ErrorCode::model_unavailable, "there is no model " + name);
        ended.limits = ended.model->limits();
      });
      return ended;
    });
  }

  void on(LoadEnded& ended) {
    send(setup_.owner, ModelLoaded{{setup_.kind, ended.name}, ended.limits.device, ended.error});
    if (!ended.error) awaiting_device_[ended.name] = {std::move(ended.model), ended.limits};
  }

  void on(OpenSession& open) {
    SessionSetup session = std::move(awaiting_device_.at(open.name));
    awaiting_device_.erase(open.name);
    session.device = open.device;
    session.owner = handle();
    send(setup_.owner, SessionOpened{{setup_.kind, open.name},
                                     spawn_session(system(), environment(), std::move(session))});
  }

 private:
  AdapterSetup setup_;
  std::shared_ptr<Executor> loader_;
  std::map<std::string, SessionSetup> awaiting_device_;
};

}  // namespace

AdapterActor spawn_adapter(caf::actor_system& system, SharedEnvironment environment,
                           AdapterSetup setup) {
  return system.spawn<AdapterState>(std::move(environment), std::move(setup));
}

}  // namespace troupe::actors
