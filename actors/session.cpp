#include <map>
#include <ranges>

#include "actors/actor_base.hpp"
#include "actors/policy/backoff.hpp"
#include "actors/policy/seating.hpp"
#include "troupe/streaming_model.hpp"

namespace troupe::actors {
namespace {

constexpr std::array stage_activities{Activity::prepare, Activity::dispatch, Activity::decode,
                                      Activity::finalize};

bool is_off_device(Need need) { return need == Need::preprocess || need == Need::postprocess; }

/// On an executor. It opens the sequence first if that has not been done.
Preprocessed work_off_device(Member member, Need need, SegmentInput input,
                             const Executors& executors) {
  Preprocessed done{{std::move(member), {}}, 0};
  const TimePoint started = executors.now();
  auto error = error_from([&] {
    const Member& own = done.result.member;
    SequenceBox& box = *own.box;
    if (own.submission->has_dropped(own.claim)) return;
    if (!box.sequence) box.sequence = box.staged().open(input.take());
    if (!box.sequence) throw Error(ErrorCode::internal, "the model opened no sequence");
    done.result.progress =
        need == Need::preprocess ? box.sequence->preprocess() : box.sequence->postprocess();
    done.kv_cache_bytes = box.sequence->cache_bytes();
    if (done.kv_cache_bytes <= box.model->limits.cache_bytes) return;
    throw Error(ErrorCode::invalid_input, "a segment needs " + std::to_string(done.kv_cache_bytes) +
                                              " bytes of cache, and the model has " +
                                              std::to_string(box.model->limits.cache_bytes));
  });
  if (error) done.result.progress.error = error;
  Profile& profile = done.result.member.profile;
  (need == Need::preprocess ? profile.prepare_wall_ms : profile.synth_ms) +=
      milliseconds_of(executors.now() - started);
  return done;
}

/// The segments of one staged model. It sends each to what it needs next, and restarts its stages.
class Session final : public ActorBase<Session, SessionActor> {
 public:
  static constexpr const char* role = "troupe.session";

  Session(caf::actor_config& actor_config, SharedEnvironment environment, WorkerSetup setup)
      : ActorBase(actor_config, std::move(environment)),
        setup_(std::move(setup)),
        seating_(config().scheduling, setup_.model->limits.max_batch,
                 setup_.model->limits.cache_bytes) {}

  void start() { watch(setup_.owner); }

  void on_down(const caf::down_msg& down) {
    if (setup_.owner == down.source) return quit();
    const auto stage =
        std::ranges::find_if(stages_, [&](const Stage& each) { return each.actor == down.source; });
    if (stage == stages_.end()) return;
    stage->actor = nullptr;
    stage->backoff.note_death(config().restarts, now());
    if (stage->backoff.given_up(now())) return quit(down.reason);
    for (auto next = jobs_.begin(); next != jobs_.end();) {
      auto& [segment, job] = *next++;
      if (job.stage != &*stage || job.held) continue;
      job.submission->channel->fail(death_of("stage", down.reason));
      remove(segment, {});
    }
  }

  void let_go() {
    // The counts must stay right, because these requests may go on with another replica.
    for (const auto& [segment, job] : jobs_) {
      if (is_off_device(job.need) && !job.held) job.submission->segments_in_preprocessing--;
    }
    jobs_.clear();
    device_hold_ = nullptr;
    stages_ = {};
    setup_ = {};
  }

  void on(UseDevice& use) {
    setup_.device = use.device;
    tell_stages(use);
  }

  void on(StartSegment& start) {
    ++submitted_;
    jobs_[start.claim.segment] = {start.request, start.submission};
    Member member{start.claim, start.submission, std::make_shared<SequenceBox>(setup_.model),
                  config().max_unread_chunks};
    member.profile.engine_policy_wait_ms = milliseconds_of(start.policy_wait);
    member.profile.engine_prepare_queue_admission_wait_ms = milliseconds_of(start.slot_wait);
    send_to_worker(std::move(member), Need::preprocess, std::move(start.input));
  }

  void on(Withdraw& withdraw) {
    auto next = jobs_.lower_bound({withdraw.id, 0});
    while (next != jobs_.end() && next->first.request == withdraw.id) {
      auto& [segment, job] = *next++;
      if (job.held && job.submission->has_dropped(job.held->claim))
        remove(segment, job.held->device_time);
    }
    tell_stages(withdraw);
  }

  void on(Credit& credit) {
    const auto found = jobs_.find(credit.segment);
    if (found == jobs_.end()) return;
    Job& job = found->second;
    job.credit += credit.outputs;
    if (!job.paused || !job.held || job.held->credit + job.credit <= 0) return;
    job.paused = false;
    seating_.resume(credit.segment);
    slot_changes_.push_back({credit.segment, SlotChange::resumed});
    Member member = std::move(*job.held);
    member.queued_at = member.claim.waiting_since = now();
    route(std::move(member), job.need);
  }

  void on(Preprocessed& done) {
    auto& [member, progress] = done.result;
    postprocessing_since_.erase(member.claim.segment);
    member.kv_cache_bytes = done.kv_cache_bytes;
    member.submission->segments_in_preprocessing--;
    member.submission->note_progress();
    member.queued_at = now();
    member.credit -= static_cast<int>(progress.outputs.size());
    take_back(std::move(member), std::move(progress));
  }

  void on(TurnReport& report) {
    for (auto& [segment, outputs] : report.outputs) {
      send(jobs_.at(segment).request, SegmentProgress{segment.index, std::move(outputs), handle()});
    }
    for (auto& [member, progress] : report.left) take_back(std::move(member), std::move(progress));
    device_hold_ = std::move(report.device_hold);
  }

  void on(ReportState& request) {
    request.report->add([&](State& state) {
      JobsState& jobs = state.jobs;
      jobs.job_count += static_cast<int>(jobs_.size());
      jobs.total_submitted += submitted_;
      jobs.total_finished += finished_;
      jobs.reserved_cache_bytes += seating_.reserved_bytes();
      if (const auto* model = dynamic_cast<const StreamingModel*>(setup_.model->model.get()))
        jobs.reserved_cache_bytes += model->kept_cache_bytes();
      for (const auto& [segment, job] : jobs_) {
        if (jobs.request_ids.size() == JobsState::listed) break;
        jobs.request_ids.push_back(job.submission->channel->context().request_id);
      }
    });
    tell_stages(request);
  }

  void settle() {
    if (postprocessing_since_.empty()) clear_alarm();  // The others are set again below.
    if (has_stuck_postprocess()) {
      return quit(caf::make_error(caf::sec::runtime_error,
                                  "postprocessing did not return within turn_limit"));
    }
    for (const SegmentId segment : seating_.seat_in_order(now())) {
      Job& job = jobs_.at(segment);
      if (!job.held) continue;
      job.held->claim.waiting_since = now();
      route(std::move(*job.held), job.need);
    }
    const bool is_in_the_way = seating_.keeps_a_caller_out(now());
    if (std::exchange(is_in_the_way_, is_in_the_way) != is_in_the_way)
      tell_stages(InTheWay{is_in_the_way});
    evict_slow_reader();
    for (const Activity activity : stage_activities) fill_stage(activity);
    device_hold_ = nullptr;
    if (!slot_changes_.empty()) send(setup_.owner, SlotsChanged{std::exchange(slot_changes_, {})});
  }

 private:
  struct Stage {
    StageActor actor;  // Null until it is needed, also after it has died.
    Backoff backoff;
    std::vector<SegmentId> bound_for;  // Sent in one message, so that they stay a batch.
    int members = 0;
  };

  struct Job {
    RequestActor request;
    std::shared_ptr<const Submission> submission;
    int credit = 0;              // Received while a stage or a job had the member.
    std::optional<Member> held;  // While it is paused, or waits for a seat or a restart.
    Need need = Need::preprocess;
    Stage* stage = nullptr;  // The stage that it is in, or is about to be sent to.
    bool paused = false;
  };

  Stage& stage_for(Need need) { return stages_.at(static_cast<int>(need)); }

  template <class Message>
  void tell_stages(const Message& message) {
    for (const Stage& stage : stages_) {
      if (stage.actor) send(stage.actor, message);
    }
  }

  static void move_to(Job& job, Stage* stage) {
    if (job.stage != nullptr) --job.stage->members;
    if (stage != nullptr) ++stage->members;
    job.stage = stage;
  }

  void send_to_worker(Member member, Need need, SegmentInput input = {}) {
    member.submission->segments_in_preprocessing++;
    if (need == Need::postprocess) postprocessing_since_[member.claim.segment] = now();
    const CallerId caller = member.claim.caller;
    run_on(need == Need::preprocess ? *environment()->workers : *environment()->postprocessors,
           caller,
           [member = std::move(member), need, input = std::move(input),
            executors = environment()->executors]() mutable {
             return work_off_device(std::move(member), need, std::move(input), *executors);
           });
  }

  void take_back(Member member, Progress progress) {
    const SegmentId segment = member.claim.segment;
    Job& job = jobs_.at(segment);
    move_to(job, nullptr);
    if (progress.error) job.submission->channel->fail(*progress.error);
    if (job.submission->has_dropped(member.claim)) {
      member.box = nullptr;
      return remove(segment, member.device_time);
    }
    if (!progress.finish_reason.empty()) member.finish_reason = std::move(progress.finish_reason);
    for (const auto& [name, value] : progress.figures) member.profile.figures[name] = value;
    SegmentProgress news{segment.index, std::move(progress.outputs), handle()};
    if (progress.next != Need::nothing) {
      if (!news.outputs.empty()) send(job.request, std::move(news));
      return route(std::move(member), progress.next);
    }
    member.box = nullptr;
    member.profile.worker_total_ms = milliseconds_of(now() - member.dispatched_at.value_or(now()));
    news.ending = {.finish_reason = member.finish_reason, .profile = std::move(member.profile)};
    news.device_time = member.device_time;
    send(job.request, std::move(news));
    remove(segment, member.device_time);
  }

  void route(Member member, Need need) {
    const SegmentId segment = member.claim.segment;
    Job& job = jobs_.at(segment);
    job.need = need;
    job.held.reset();
    member.credit += std::exchange(job.credit, 0);
    if (need == Need::preprocess) seating_.leave(segment, {}, now());
    if (member.credit <= 0) {
      job.paused = true;
      seating_.pause(segment, now());
      slot_changes_.push_back({segment, SlotChange::paused});
    } else if (is_off_device(need)) {
      return send_to_worker(std::move(member), need);
    } else if (seating_.is_seated(segment)) {
      move_to(job, &stage_for(need));
      job.stage->bound_for.push_back(segment);
    } else {
      seating_.wait_for_seat(member.claim, member.kv_cache_bytes, now());
    }
    note_status(member, need);
    job.held = std::move(member);
  }

  void note_status(Member& member, Need need) {
    if (need == Need::decode || is_off_device(need)) return;
    constexpr std::array statuses{Status::gpu_preparing, Status::ready_for_prefill, Status::created,
                                  Status::ready_for_finalize};
    const Status status = statuses.at(static_cast<int>(need));
    if (status <= member.status) return;
    member.status = status;
    send(setup_.owner, Reached{{member.claim.segment.request}, status});
  }

  void remove(SegmentId segment, Duration device_time) {
    Job& job = jobs_.at(segment);
    if (job.paused) slot_changes_.push_back({segment, SlotChange::resumed});
    if (job.stage != nullptr) std::erase(job.stage->bound_for, segment);
    move_to(job, nullptr);
    jobs_.erase(segment);
    seating_.leave(segment, device_time, now());
    ++finished_;
    slot_changes_.push_back({segment, SlotChange::left, device_time});
  }

  /// Such a segment keeps its place, so without a limit those behind it could wait for ever.
  bool has_stuck_postprocess() {
    if (postprocessing_since_.empty()) return false;
    const TimePoint due =
        std::ranges::min(std::views::values(postprocessing_since_)) + config().turn_limit;
    wake_by(due);
    return now() >= due;
  }

  void evict_slow_reader() {
    const auto paused = seating_.paused_in_the_way(now());
    if (!paused) return;
    const TimePoint due = paused->second + config().slow_reader_grace;
    if (now() < due) return wake_by(due);
    jobs_.at(paused->first)
        .submission->channel->fail(Error(ErrorCode::overloaded,
                                         "the reply was not read within slow_reader_grace, and "
                                         "other requests needed its cache"));
  }

  void fill_stage(Activity activity) {
    Stage& stage = stages_.at(static_cast<int>(activity));
    if (stage.bound_for.empty()) return;
    if (!stage.actor) {
      if (now() < stage.backoff.ready_at()) return wake_by(stage.backoff.ready_at());
      stage.actor = spawn_stage(system(), environment(),
                                {activity, setup_.model, setup_.device, handle(), setup_.owner});
      watch(stage.actor);
      if (is_in_the_way_) send(stage.actor, InTheWay{true});
    }
    // A batch that is under way takes newcomers at once; a first one can wait for company.
    const int decoding = stage_for(Need::decode).members;
    const bool preparing = stage_for(Need::prepare).members > 0;
    Enqueue enqueue{{},
                    activity == Activity::finalize ? decoding > 0 : decoding == 0 && preparing,
                    device_hold_};
    for (const SegmentId segment : std::exchange(stage.bound_for, {})) {
      auto& held = jobs_.at(segment).held;
      if (held) enqueue.members.push_back(std::move(*held));
      held.reset();
    }
    send(stage.actor, std::move(enqueue));
  }

  WorkerSetup setup_;
  std::array<Stage, stage_activities.size()> stages_;  // In the order of `Need` and `Activity`.
  std::map<SegmentId, Job> jobs_;
  std::map<SegmentId, TimePoint> postprocessing_since_;
  Seating seating_;
  bool is_in_the_way_ = false;  // As the stages were last told.
  std::vector<SlotChange> slot_changes_;
  std::shared_ptr<void> device_hold_;  // Only while a turn's report is handled.
  std::int64_t submitted_ = 0;
  std::int64_t finished_ = 0;
};

}  // namespace

WorkerActor spawn_session(caf::actor_system& system, SharedEnvironment environment,
                          WorkerSetup setup) {
  return system.spawn<Session>(std::move(environment), std::move(setup));
}

}  // namespace troupe::actors
