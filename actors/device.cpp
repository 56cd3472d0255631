#include <map>

#include "actors/actor_base.hpp"
#include "actors/policy/arbiter.hpp"

namespace troupe::actors {
namespace {

/// Lends one device to the stages that offer work, a turn at a time.
class Device final : public ActorBase<Device, DeviceActor> {
 public:
  Device(caf::actor_config& actor_config, SharedEnvironment environment, SupervisorActor owner)
      : ActorBase(actor_config, std::move(environment)),
        owner_(std::move(owner)),
        arbiter_(config().scheduling) {}

  void start() {
    monitor(owner_);
    thread_ = environment()->executors->make(1);
  }

  void on_down(const caf::down_msg& down) {
    if (owner_ == down.source) return quit();
    offers_.erase(down.source.id());
    if (holder_ == down.source) holder_ = nullptr;
    grant_next();
  }

  void on_exit() override {
    offers_.clear();
    holder_ = nullptr;
    owner_ = nullptr;
  }

  void on(Offer& offer) {
    const auto [entry, is_new] =
        offers_.insert_or_assign(offer.stage.id(), Known{offer.stage, offer.bid});
    if (is_new) monitor(offer.stage);
    grant_next();
  }

  void on(Turn& turn) {
    turn_started_ = now();
    run_on(*thread_, [run = std::move(turn.run)] {
      TurnEnded ended;
      ended.error = error_from([&] { ended.progress = run(); });
      return ended;
    });
  }

  void on(TurnEnded& ended) {
    ended.took = now() - std::exchange(turn_started_, std::nullopt).value_or(now());
    if (holder_) return send(holder_, std::move(ended));
    grant_next();
  }

  void on(Yield& yield) {
    if (holder_ == yield.stage) holder_ = nullptr;
    grant_next();
  }

 private:
  struct Known {
    StageActor stage;
    std::optional<Bid> bid;
  };

  void grant_next() {
    if (holder_ || turn_started_) return;
    std::vector<Bid> bids;
    std::vector<StageActor> bidders;
    for (const auto& [id, known] : offers_) {
      if (!known.bid) continue;
      bids.push_back(*known.bid);
      bidders.push_back(known.stage);
    }
    if (bids.empty()) return;
    holder_ = bidders[arbiter_.choose(bids, now())];
    send(holder_, Grant{});
  }

  SupervisorActor owner_;
  Arbiter arbiter_;
  std::shared_ptr<Executor> thread_;
  std::map<caf::actor_id, Known> offers_;
  StageActor holder_;                      // From its `Grant` to its `Yield`, or its death.
  std::optional<TimePoint> turn_started_;  // While the thread is busy.
};

}  // namespace

DeviceActor spawn_device(caf::actor_system& system, SharedEnvironment environment,
                         SupervisorActor owner) {
  return system.spawn<Device>(std::move(environment), std::move(owner));
}

}  // namespace troupe::actors
