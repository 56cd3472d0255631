#include <set>

#include "actors/actor_base.hpp"
#include "actors/policy/order.hpp"

namespace troupe::actors {
namespace {

auto work_of(Need stage) {
  switch (stage) {
    case Need::prepare:
      return &StagedModel::prepare;
    case Need::dispatch:
      return &StagedModel::prefill;
    case Need::decode:
      return &StagedModel::step;
    default:
      return &StagedModel::finalize;
  }
}

std::vector<Progress> run_turn(Need stage, const std::vector<Member>& members) {
  std::vector<Sequence*> batch;
  batch.reserve(members.size());
  for (const Member& member : members) batch.push_back(member.box->sequence.get());
  StagedModel& model = *members.front().box->model;
  auto progress = std::invoke(work_of(stage), model, batch);
  if (progress.size() != batch.size()) {
    throw Error(ErrorCode::internal, "a turn did not report on every member of its batch");
  }
  return progress;
}

/// One stage's queue. It keeps a standing offer with the device while it has work, and picks its
/// batch only when the turn is granted, so whoever has arrived by then is in it.
class Stage final : public ActorBase<Stage, StageActor> {
 public:
  Stage(caf::actor_config& actor_config, SharedEnvironment environment, StageSetup setup)
      : ActorBase(actor_config, std::move(environment)), setup_(std::move(setup)) {}

  void start() { monitor(setup_.owner); }

  void on_down(const caf::down_msg& /*owner*/) { quit(); }

  void on_exit() override {
    queue_.clear();
    running_.clear();
    setup_ = {};
  }

  void on(Enqueue& enqueue) {
    if (queue_.empty()) waiting_since_ = now();
    for (Member& member : enqueue.members) add(std::move(member));
    if (running_.empty()) offer();
  }

  void on(Withdraw& withdraw) {
    if (!running_.empty()) withdrawn_.insert(withdraw.id);
    TurnReport report;
    std::erase_if(queue_, [&](const Member& member) {
      if (member.claim.segment.request != withdraw.id) return false;
      report.left.push_back({member, {}});
      return true;
    });
    if (!report.left.empty()) send(setup_.owner, std::move(report));
  }

  void on(Grant /*unused*/) {
    if (queue_.empty()) {
      offer();
      return send(setup_.device, Yield{handle()});
    }
    std::ranges::sort(queue_, order(), &Member::claim);
    const auto end =
        queue_.begin() + std::min<std::ptrdiff_t>(std::ssize(queue_), setup_.batch_limit);
    running_.assign(queue_.begin(), end);
    queue_.erase(queue_.begin(), end);
    send(setup_.device,
         Turn{[stage = setup_.stage, members = running_] { return run_turn(stage, members); }});
  }

  void on(TurnEnded& ended) {
    ended.progress.resize(running_.size(), {Need::nothing, {}, ended.error});
    TurnReport report{.device_holder = handle()};
    for (std::size_t i = 0; i < running_.size(); ++i) {
      Member& member = running_[i];
      Progress& progress = ended.progress[i];
      member.device_time += ended.took / std::ssize(running_);
      if (progress.next != setup_.stage || progress.error ||
          withdrawn_.contains(member.claim.segment.request)) {
        report.left.push_back({std::move(member), std::move(progress)});
        continue;
      }
      if (!progress.outputs.empty()) report.staying.push_back({member, std::move(progress)});
      add(std::move(member));
    }
    running_.clear();
    withdrawn_.clear();
    waiting_since_ = now();
    offer();
    if (report.left.empty() && report.staying.empty()) return send(setup_.device, Yield{handle()});
    send(setup_.owner, std::move(report));
  }

 private:
  Order order() { return {config().scheduling, now()}; }

  void add(Member member) {
    member.claim.waiting_since = now();
    queue_.push_back(std::move(member));
  }

  void offer() {
    if (queue_.empty()) return send(setup_.device, Offer{handle(), std::nullopt});
    const Claim& first = std::ranges::min_element(queue_, order(), &Member::claim)->claim;
    send(setup_.device, Offer{handle(), Bid{setup_.stage, first, waiting_since_}});
  }

  StageSetup setup_;
  std::vector<Member> queue_;  // The session lets in no more than `max_batch`.
  std::vector<Member> running_;
  std::set<RequestId> withdrawn_;  // During the running turn.
  TimePoint waiting_since_;
};

}  // namespace

StageActor spawn_stage(caf::actor_system& system, SharedEnvironment environment, StageSetup setup) {
  return system.spawn<Stage>(std::move(environment), std::move(setup));
}

}  // namespace troupe::actors
