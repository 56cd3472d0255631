#include <bit>
#include <deque>
#include <map>

#include "actors/actor_base.hpp"
#include "actors/policy/arbiter.hpp"
#include "actors/policy/watchdog.hpp"
#include "config/units.hpp"

namespace troupe::actors {
namespace {

void count(unsigned members, BatchSizes& sizes) {
  ++sizes.turns.at(std::min<std::size_t>(std::bit_width(members - 1), sizes.turns.size() - 1));
  sizes.members += members;
}

/// Lends one device to those that offer work, a turn at a time. It quits if a turn is stuck.
/// Once the device is lost, it stays only for its reports.
class Device final : public ActorBase<Device, DeviceActor> {
 public:
  static constexpr const char* role = "troupe.device";

  Device(caf::actor_config& actor_config, SharedEnvironment environment, DeviceSetup setup)
      : ActorBase(actor_config, std::move(environment)),
        setup_(std::move(setup)),
        arbiter_(config().scheduling) {}

  void start() { watch(setup_.owner); }

  void on_down(const caf::down_msg& down) {
    if (setup_.owner == down.source) return quit();
    offers_.erase(down.source.id());
    if (holder_ == down.source) holder_ = nullptr;
  }

  void let_go() {
    offers_.clear();
    holder_ = nullptr;
    members_ = nullptr;
    setup_ = {};
  }

  void on(Offer& offer) {
    const caf::actor_id id = offer.bidder.id();
    const auto [entry, is_new] = offers_.insert_or_assign(id, std::move(offer));
    if (is_new) watch(entry->second.bidder);
  }

  void on(InheritPriority& inherit) {
    arbiter_.inherit_priority(inherit.model, inherit.caller, inherit.priority);
  }

  void on(StartTurn& turn) {
    running_ = {{}, std::move(turn.model_name), turn.activity, 0, environment()->timestamp(now())};
    members_ = std::move(turn.members);
    turn_is_new_ = true;
    had_turn_ = true;
    ++state_.turns.at(static_cast<int>(turn.activity));
    wake_by(now() + Watchdog::interval(config().turn_limit));
    run_on(*setup_.thread, [run = std::move(turn.run), executors = environment()->executors] {
      const TimePoint started = executors->now();
      TurnEnded ended;
      ended.outcome = outcome_of([&] { ended.members = run(); });
      ended.took = executors->now() - started;
      return ended;
    });
  }

  void on(TurnEnded& ended) {
    TurnRecord turn = std::exchange(running_, std::nullopt).value_or(TurnRecord());
    turn.members = ended.members;
    turn.seconds = std::chrono::duration<double>(ended.took).count();
    state_.busy_seconds += turn.seconds;
    if (turn.members > 0)
      count(turn.members, state_.batch_sizes.at(static_cast<int>(turn.activity)));
    timeline_.push_back(std::move(turn));
    if (std::ssize(timeline_) > config().reports.timeline_turns) timeline_.pop_front();
    arbiter_.charge(ended.took);
    members_ = nullptr;
    if (const auto& [error, device_lost] = ended.outcome; error && device_lost) {
      lost_ = true;
      return send(setup_.owner, DeviceBroken{setup_.name, error->what()});
    }
    if (holder_) send(holder_, std::move(ended));
  }

  void on(Yield& yield) {
    if (holder_ != yield.bidder) return;
    holder_ = nullptr;
    for (const auto& [caller, time] : yield.used) arbiter_.charge_caller(caller, time);
    if (!had_turn_) ++state_.idle_turns;
  }

  void on(ReportState& request) {
    state_.decode_budget_remaining = arbiter_.decode_budget();
    request.report->add([&](State& state) {
      DeviceState& own = *std::ranges::find(state.devices, setup_.name, &DeviceState::name);
      state_.name = setup_.name;
      state_.problem = own.problem;
      state_.restarts = own.restarts;
      own = state_;
    });
  }

  void on(ReportTimeline& request) {
    request.report->add([&](Timeline& timeline) {
      for (const TurnRecord& turn : timeline_) timeline.emplace_back(turn).device = setup_.name;
    });
  }

  void on_alarm() {
    if (!running_) return;
    if (!watchdog_.has_expired(std::exchange(turn_is_new_, false))) {
      return wake_by(now() + Watchdog::interval(config().turn_limit));
    }
    const std::string problem = "a turn on " + setup_.name + " did not return within turn_limit (" +
                                config::duration_text(config().turn_limit) + ")";
    if (members_) {
      for (const Member& member : *members_)
        member.submission->channel->fail(Error(ErrorCode::internal, problem));
    }
    send(setup_.owner, DeviceStuck{setup_.name, problem});
    quit(caf::make_error(caf::sec::runtime_error, problem));
  }

  void settle() {
    if (lost_) return clear_alarm();
    if (holder_ || running_) return;
    bids_.clear();
    for (const auto& [id, offer] : offers_)
      bids_.insert(bids_.end(), offer.bids.begin(), offer.bids.end());
    if (std::ranges::all_of(bids_, &Bid::awaits_company)) return clear_alarm();
    auto [winner, reason, callers] = arbiter_.choose(bids_, now());
    for (const auto& [id, offer] : offers_) {
      if (std::ranges::count(offer.bids, bids_[winner]) > 0) holder_ = offer.bidder;
    }
    state_.last_stage = name_of(bids_[winner].activity);
    state_.last_reason = reason;
    state_.last_observed_at = environment()->timestamp(now());
    had_turn_ = false;
    send(holder_, Grant{std::move(callers)});
  }

 private:
  DeviceSetup setup_;
  Arbiter arbiter_;
  std::map<caf::actor_id, Offer> offers_;
  std::vector<Bid> bids_;
  BidderActor holder_;                 // From its `Grant` to its `Yield`, or its death.
  bool had_turn_ = false;              // The holder has started one.
  std::optional<TurnRecord> running_;  // Set while the thread is busy.
  bool turn_is_new_ = false;           // Since the watchdog last looked.
  std::shared_ptr<const std::vector<Member>> members_;  // Of the running turn.
  bool lost_ = false;
  Watchdog watchdog_;
  DeviceState state_;
  std::deque<TurnRecord> timeline_;
};

}  // namespace

DeviceActor spawn_device(caf::actor_system& system, SharedEnvironment environment,
                         DeviceSetup setup) {
  return system.spawn<Device>(std::move(environment), std::move(setup));
}

}  // namespace troupe::actors
