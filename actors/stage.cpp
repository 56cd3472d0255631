#include "actors/actor_base.hpp"
#include "actors/device_link.hpp"
#include "actors/policy/order.hpp"
#include "actors/queue_report.hpp"
#include "actors/stage_turn.hpp"

namespace troupe::actors {
namespace {

constexpr int above_every_priority = 2 * Request::highest_priority + 1;

bool is_over(const Member& member) { return member.submission->has_dropped(member.claim); }

/// One stage's queue. It keeps a standing offer with the device while it has work, and picks its
/// batch only when the turn is granted, so whoever has arrived by then is in it.
class Stage final : public ActorBase<Stage, StageActor>, public DeviceLink<Stage> {
 public:
  static constexpr const char* role = "troupe.stage";

  Stage(caf::actor_config& actor_config, SharedEnvironment environment, StageSetup setup)
      : ActorBase(actor_config, std::move(environment)), setup_(std::move(setup)) {
    const SchedulingConfig& scheduling = config().scheduling;
    batch_limit_ = setup_.model->limits.max_batch;
    const int step_batch = setup_.model->limits.step_batch;
    if (step_batch > 0 &&
        (setup_.activity == Activity::dispatch || setup_.activity == Activity::decode))
      batch_limit_ = std::min(batch_limit_, step_batch);
    if (setup_.activity == Activity::prepare) {
      batch_limit_ = std::min(batch_limit_, setup_.model->limits.prepare_batch);
    } else if (setup_.activity == Activity::dispatch) {
      batch_wait_ = scheduling.micro_batch_wait;
    } else if (setup_.activity == Activity::finalize) {
      batch_limit_ = std::min(batch_limit_, scheduling.finalize_batch_max_items);
      batch_wait_ = scheduling.finalize_batch_wait;
    }
  }

  using DeviceLink::on;
  using DeviceLink::on_down;
  using DeviceLink::start;

  void let_go() {
    queue_.clear();
    turn_ = nullptr;
    DeviceLink::let_go();
    setup_ = {};
  }

  void on(Enqueue& enqueue) {
    if (queue_.empty()) waiting_since_ = now();
    worth_running_at_ = waiting_since_ + (enqueue.more_may_follow ? batch_wait_ : Duration());
    for (Member& member : enqueue.members) {
      totals_.note_arrival(queue_.size() + 1);
      if (setup_.activity == Activity::dispatch) {
        double& depth = member.profile.engine_dispatch_queue_depth_on_enqueue;
        depth = std::max<double>(depth, queue_.size());
      }
      queue_.push_back(std::move(member));
    }
  }

  void on(Withdraw /*unused*/) { drop_those_over(); }

  void on(InTheWay in_the_way) { is_in_the_way_ = in_the_way.of_a_caller; }

  void on(ReportState& request) {
    request.report->add([&](State& state) {
      QueueState& queue = state.queues.at(static_cast<int>(setup_.activity));
      totals_.add_to(queue);
      const auto list = [&](const std::vector<Member>& members, bool running) {
        for (const Member& member : members) {
          list_member(queue, *member.submission, running);
          queue.most_steps =
              std::max(queue.most_steps, static_cast<int>(member.profile.decode_steps));
        }
      };
      list(queue_, false);
      if (turn_) list(turn_->members, true);
    });
  }

  void settle() { offer(); }

 private:
  friend DeviceLink<Stage>;

  Order order() { return {config().scheduling, now()}; }

  std::vector<Bid> bids() {
    const bool filling = std::ssize(queue_) < batch_limit_ && now() < worth_running_at_;
    !queue_.empty() && filling ? wake_by(worth_running_at_) : clear_alarm();
    for (const Member& member : queue_) {
      // A member ranks higher once its listener is about to run dry, so the offer must be renewed.
      if (member.claim.pace != Pace::playing || !member.claim.due) continue;
      const TimePoint urgent_at = *member.claim.due - config().scheduling.listener_lead;
      if (urgent_at > now()) wake_by(urgent_at);
    }
    const Order before = order();
    std::vector<Bid> bids;
    for (const Member& member : queue_) {
      const auto own = std::ranges::find(bids, member.claim.caller,
                                         [](const Bid& bid) { return bid.claim.caller; });
      if (own == bids.end()) {
        bids.push_back({setup_.activity, member.claim, waiting_since_, setup_.model->id, filling});
      } else if (before(member.claim, own->claim)) {
        own->claim = member.claim;
      }
    }
    for (Bid& bid : bids) bid.claim.priority += is_in_the_way_ ? above_every_priority : 0;
    return bids;
  }

  std::optional<StartTurn> plan_turn(std::span<const CallerId> callers) {
    drop_those_over();
    std::vector<Member> batch = take_batch(callers);
    if (batch.empty()) return std::nullopt;
    turn_ = std::make_shared<StageTurn>(setup_.activity, std::move(batch));
    ++totals_.turns;
    for (Member& member : turn_->members) note_wait(member, setup_.activity, now());
    if (setup_.activity == Activity::dispatch) {
      note_reached(Status::queued);
      note_reached(Status::prefilling);
    } else if (setup_.activity == Activity::finalize) {
      note_reached(Status::finalizing);
    }
    const auto run = [turn = turn_] {
      turn->run();
      return static_cast<int>(turn->members.size());
    };
    return StartTurn{setup_.activity, setup_.model->name, run, {turn_, &turn_->members}};
  }

  void end_turn(const TurnEnded& ended) {
    if (setup_.activity == Activity::decode) note_reached(Status::active_decode);
    auto [activity, members, progress] = std::move(*std::exchange(turn_, nullptr));
    if (ended.outcome.error) progress.assign(members.size(), {.error = ended.outcome.error});
    const std::vector<Duration> parts = parts_of_turn(members, activity, ended.took);
    TurnReport report;
    for (std::size_t i = 0; i < members.size(); ++i) {
      charge_caller(members[i].claim.caller, parts[i]);
      note_turn(members[i], activity, ended.took, static_cast<int>(members.size()));
      charge(members[i].claim, ended.took, members.size(), order());
      keep_or_report(std::move(members[i]), std::move(progress[i]), report);
    }
    waiting_since_ = now();
    if (report.left.empty() && report.outputs.empty()) return yield();
    report.device_hold = yield_later();
    tell_session(std::move(report));
  }

  /// The members are reported without their sequences, which the turn's job may still be using.
  void lose_turn(const Error& error) {
    TurnReport report;
    for (const Member& member : turn_->members)
      report.left.push_back({{member.claim, member.submission}, {.error = error}});
    turn_ = nullptr;
    tell_session(std::move(report));
  }

  /// The best member of the first caller, and then those with the same key, caller by caller.
  std::vector<Member> take_batch(std::span<const CallerId> callers) {
    std::vector<Member*> ordered;
    ordered.reserve(queue_.size());
    for (const CallerId caller : callers) {
      const auto earlier = std::ssize(ordered);
      for (Member& member : queue_) {
        if (member.claim.caller == caller) ordered.push_back(&member);
      }
      std::ranges::sort(ordered.begin() + earlier, ordered.end(), order(), &Member::claim);
    }
    if (ordered.empty()) return {};
    const std::string key = ordered.front()->submission->key;
    std::vector<Member> batch;
    for (Member* member : ordered) {
      if (std::ssize(batch) < batch_limit_ && member->submission->key == key) {
        batch.push_back(std::move(*member));
      }
    }
    std::erase_if(queue_, [](const Member& member) { return !member.box; });
    return batch;
  }

  void keep_or_report(Member member, Progress progress, TurnReport& report) {
    member.submission->note_progress();
    member.queued_at = now();
    member.credit -= static_cast<int>(progress.outputs.size());
    note_sound(member.claim, progress.plays_for, now());
    if (progress.next != need_of(setup_.activity) || progress.error || member.credit <= 0 ||
        !progress.figures.empty() || !progress.finish_reason.empty() || is_over(member)) {
      return report.left.push_back({std::move(member), std::move(progress)});
    }
    if (!progress.outputs.empty()) {
      report.outputs.emplace_back(member.claim.segment, std::move(progress.outputs));
    }
    queue_.push_back(std::move(member));
  }

  void drop_those_over() {
    TurnReport report;
    for (Member& member : queue_) {
      if (is_over(member)) report.left.push_back({std::move(member), {}});
    }
    std::erase_if(queue_, [](const Member& member) { return !member.box; });
    if (!report.left.empty()) tell_session(std::move(report));
  }

  void tell_session(TurnReport report) {
    totals_.completed += std::ssize(report.left);
    send(setup_.owner, std::move(report));
  }

  void note_reached(Status status) {
    Reached reached{{}, status};
    for (Member& member : turn_->members) {
      if (member.status >= status) continue;
      member.status = status;
      reached.ids.push_back(member.claim.segment.request);
    }
    if (!reached.ids.empty()) send(setup_.supervisor, std::move(reached));
  }

  StageSetup setup_;
  int batch_limit_ = 1;
  Duration batch_wait_{};
  std::vector<Member> queue_;  // Only members that the session has given a place.
  std::shared_ptr<StageTurn> turn_;
  TimePoint waiting_since_;
  TimePoint worth_running_at_;
  bool is_in_the_way_ = false;
  QueueTotals totals_;
};

}  // namespace

StageActor spawn_stage(caf::actor_system& system, SharedEnvironment environment, StageSetup setup) {
  return system.spawn<Stage>(std::move(environment), std::move(setup));
}

}  // namespace troupe::actors
