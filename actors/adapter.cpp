#include "actors/actor_base.hpp"
#include "actors/device_link.hpp"
#include "actors/policy/run_queue.hpp"
#include "actors/queue_report.hpp"
#include "actors/runs.hpp"

namespace troupe::actors {
namespace {

/// The work of one model that is not staged: serial runs, fixed batches and continuous batches.
/// Tasks give their data and endings straight to their channels.
class AdapterState final : public ActorBase<AdapterState, AdapterActor>,
                           public DeviceLink<AdapterState> {
 public:
  static constexpr const char* role = "troupe.adapter";

  AdapterState(caf::actor_config& actor_config, SharedEnvironment environment, WorkerSetup setup)
      : ActorBase(actor_config, std::move(environment)),
        setup_(std::move(setup)),
        ready_(config().scheduling) {}

  using DeviceLink::on;
  using DeviceLink::on_down;
  using DeviceLink::start;

  void let_go() {
    if (turn_) turn_->abandon(now());
    turn_ = nullptr;
    tasks_.clear();
    boxes_.clear();
    DeviceLink::let_go();
    setup_ = {};
  }

  void on(StartSegment& start) {
    auto task = std::make_shared<RunTask>();
    task->id = start.claim.segment.request;
    task->model = setup_.model;
    task->submission = std::move(start.submission);
    task->clock = environment()->executors;
    task->dispatched_at = task->idle_since = now();
    task->profile.engine_policy_wait_ms = milliseconds_of(start.policy_wait);
    task->profile.engine_prepare_queue_admission_wait_ms = milliseconds_of(start.slot_wait);
    Held& held = tasks_[task->id] = {start.claim, task};
    if (task->submission->way == Way::continuous) held.box = box_for(task->submission->key);
    if (ready_.empty()) waiting_since_ = now();
    totals_.note_arrival(ready_.size() + 1);
    queue(held);
  }

  void on(Withdraw& withdraw) {
    const auto found = tasks_.find(withdraw.id);
    if (found == tasks_.end() || found->second.place == Place::turn) return;
    ready_.erase(withdraw.id);
    place_again(found->second);
  }

  void on(Credit& credit) {
    const auto found = tasks_.find(credit.segment.request);
    if (found == tasks_.end() || found->second.place != Place::paused) return;
    found->second.claim.waiting_since = found->second.task->idle_since = now();
    place_again(found->second);
  }

  void on(ReportState& request) {
    request.report->add([&](State& state) {
      QueueState& queue = state.queues.at(static_cast<int>(Activity::run));
      totals_.add_to(queue);
      for (const auto& [id, held] : tasks_) {
        list_member(queue, *held.task->submission, held.place == Place::turn);
      }
    });
  }

  void settle() {
    offer();
    if (!slot_changes_.empty()) send(setup_.owner, SlotsChanged{std::exchange(slot_changes_, {})});
  }

 private:
  friend DeviceLink<AdapterState>;

  static constexpr std::size_t most_runs_in_a_turn = 64;

  enum class Place { ready, turn, paused };

  struct Held {
    Claim claim;
    std::shared_ptr<RunTask> task;
    std::shared_ptr<BatchBox> box;
    Place place = Place::ready;
    Duration device_time{};
  };

  std::shared_ptr<BatchBox> new_box() const {
    return released_on(setup_.device_thread, std::make_shared<BatchBox>(setup_.model));
  }

  std::shared_ptr<BatchBox> box_for(const std::string& key) {
    auto& [box, tasks] = boxes_[key];
    if (tasks++ == 0) box = new_box();
    return box;
  }

  void release_box(Held& held) {
    const auto found = boxes_.find(held.task->submission->key);
    if (held.box && --found->second.second == 0) boxes_.erase(found);
    held.box = nullptr;
  }

  std::vector<Bid> bids() {
    std::vector<Bid> bids;
    for (const Claim& first : ready_.first_of_each_caller(now())) {
      const bool is_step = !boxes_.empty() && tasks_.at(first.segment.request).box;
      bids.push_back(
          {is_step ? Activity::decode : Activity::run, first, waiting_since_, setup_.model->id});
    }
    return bids;
  }

  std::optional<StartTurn> plan_turn(std::span<const CallerId> callers) {
    std::vector<Run> runs = plan_runs(callers);
    if (runs.empty()) return std::nullopt;
    turn_ = std::make_shared<RunTurn>(std::move(runs));
    ++totals_.turns;
    return StartTurn{
        turn_->runs.front().box ? Activity::decode : Activity::run, setup_.model->name,
        [turn = turn_, budget = config().scheduling.run_turn_budget] { return turn->run(budget); }};
  }

  void end_turn(const TurnEnded& ended) {
    take_back_runs(ended.outcome.error);
    yield();
  }

  void lose_turn(const Error& error) { take_back_runs(error); }

  /// One continuous step, or as many runs as might fit in a turn.
  std::vector<Run> plan_runs(std::span<const CallerId> callers) {
    const TimePoint time = now();
    std::vector<Run> runs;
    const int most = setup_.model->limits.max_batch;
    while (runs.size() < most_runs_in_a_turn) {
      const std::optional<Claim> first = ready_.first(callers, time);
      if (!first) break;
      const auto box = tasks_.at(first->segment.request).box;
      if (box && !runs.empty()) break;
      Run& run = runs.emplace_back(Run{{}, box});
      for (const RequestId id : ready_.take_batch(*first, callers, most, time)) {
        Held& held = tasks_.at(id);
        held.place = Place::turn;
        run.tasks.push_back(held.task);
      }
      if (box) break;
    }
    return runs;
  }

  /// `error` means that the whole turn is lost. Its job may then still be using the started runs.
  void take_back_runs(const std::optional<Error>& error) {
    const auto turn = std::exchange(turn_, nullptr);
    const std::size_t started = turn->close();
    const Order order{config().scheduling, now()};
    waiting_since_ = order.now;
    for (std::size_t i = 0; i < turn->runs.size(); ++i) {
      const Run& run = turn->runs[i];
      if (i < started && !error) charge_callers(run);
      const auto failure = i >= started || error ? error : run.step_error;
      if (failure && i < started) {
        fail_run(run, *failure);
        continue;
      }
      for (const auto& task : run.tasks) {
        Held& held = tasks_.at(task->id);
        if (i < started) {
          held.device_time += run.took / std::ssize(run.tasks);
          charge(held.claim, run.took, run.tasks.size(), order);
        }
        place_again(held);
      }
    }
  }

  void charge_callers(const Run& run) {
    for (const auto& task : run.tasks)
      charge_caller(tasks_.at(task->id).claim.caller, run.took / std::ssize(run.tasks));
  }

  /// Ends a run's tasks, and the other members of its batch. Tasks yet to join get a new batch.
  void fail_run(const Run& run, const Error& error) {
    std::vector<RequestId> lost;
    lost.reserve(run.tasks.size());
    for (const auto& task : run.tasks) lost.push_back(task->id);
    if (run.box) {
      auto& fresh = boxes_.at(run.tasks.front()->submission->key).first;
      fresh = new_box();
      for (auto& [id, held] : tasks_) {
        if (held.box != run.box) continue;
        held.box = fresh;
        if (held.place == Place::turn || !held.task->joined) continue;
        lost.push_back(id);
      }
    }
    for (const RequestId id : lost) {
      Held& held = tasks_.at(id);
      held.task->submission->channel->fail(error);
      ready_.erase(id);
      remove(held);
    }
  }

  void queue(Held& held) {
    set_place(held, Place::ready);
    ready_.push(held.claim, held.task->submission->way, held.task->submission->key);
  }

  /// For a task that is in neither a turn nor the queue.
  void place_again(Held& held) {
    const RunTask& task = *held.task;
    if (task.is_over()) {
      if (!task.joined) return remove(held);
      held.claim.priority = Request::highest_priority;  // It only has to leave its batch.
      return queue(held);
    }
    const auto on_room = [self = handle(), segment = held.claim.segment] {
      caf::anon_send(self, Credit{segment});
    };
    if (!task.joined || task.submission->channel->has_room(on_room)) return queue(held);
    set_place(held, Place::paused);
  }

  void set_place(Held& held, Place place) {
    if ((std::exchange(held.place, place) == Place::paused) == (place == Place::paused)) return;
    slot_changes_.push_back(
        {held.claim.segment, place == Place::paused ? SlotChange::paused : SlotChange::resumed});
  }

  void remove(Held& held) {
    const RequestId id = held.task->id;
    set_place(held, Place::ready);
    slot_changes_.push_back({held.claim.segment, SlotChange::left, held.device_time});
    ++totals_.completed;
    release_box(held);
    tasks_.erase(id);
  }

  WorkerSetup setup_;
  std::map<RequestId, Held> tasks_;
  std::map<std::string, std::pair<std::shared_ptr<BatchBox>, int>> boxes_;  // With a task count.
  RunQueue ready_;
  std::shared_ptr<RunTurn> turn_;
  TimePoint waiting_since_;
  std::vector<SlotChange> slot_changes_;
  QueueTotals totals_;
};

}  // namespace

WorkerActor spawn_adapter(caf::actor_system& system, SharedEnvironment environment,
                          WorkerSetup setup) {
  return system.spawn<AdapterState>(std::move(environment), std::move(setup));
}

}  // namespace troupe::actors
