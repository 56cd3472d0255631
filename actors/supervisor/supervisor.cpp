#include <caf/detail/is_one_of.hpp>

#include "actors/actor_base.hpp"
#include "actors/policy/admission.hpp"
#include "actors/policy/registry.hpp"
#include "actors/policy/watchdog.hpp"
#include "actors/supervisor/models.hpp"
#include "actors/supervisor/nodes.hpp"
#include "actors/supervisor/workers.hpp"
#include "actors/supervisor/workflows.hpp"
#include "config/units.hpp"

namespace troupe::actors {
namespace {

RequestRecord record_of(const Submission& submission, const Environment& environment) {
  constexpr std::array ways{"serial", "batch", "continuous", "staged"};
  const RequestContext& context = submission.channel->context();
  const Request& request = submission.request;
  RequestRecord record{context.request_id,
                       context.endpoint_kind,
                       context.model_name,
                       request.caller,
                       submission.workflow ? "workflow" : ways.at(static_cast<int>(submission.way)),
                       request.stream,
                       request.meta};
  record.submit_ts = context.queued_at;
  if (submission.due) record.deadline_ts = environment.timestamp(*submission.due);
  return record;
}

/// What callers send. The supervisor serves these strictly in the order of their arrival.
template <class Message>
concept FromCaller =
    caf::detail::is_one_of<Message, Admit, CancelById, Annotate, SetEndpoint, ManageModel, Examine,
                           ReportRecords, ReportState, Stop>::value;

/// Admits requests and keeps their records. Its parts schedule them and restart whatever dies.
///
/// While it awaits the model manager's answer, it goes on scheduling but holds back what callers
/// send. So a request that follows an `unload` never reaches the instance that is being unloaded.
class Supervisor final : public ActorBase<Supervisor, SupervisorActor> {
 public:
  static constexpr const char* role = "troupe.supervisor";

  Supervisor(caf::actor_config& actor_config, SharedEnvironment environment)
      : ActorBase(actor_config, std::move(environment)),
        registry_(config().reports),
        gate_(config().scheduling) {}

  void start() {
    const ModelManagerActor manager = spawn_model_manager(system(), environment(), handle());
    watch(manager);
    parts_ = std::make_unique<Parts>(
        Parent{system(), environment(), handle(), manager,
               [this](const caf::actor& child) { watch(child); },
               [this](TimePoint time) { wake_by(time); },
               [this](RequestId id) -> const RequestActor& { return actor_of(id); }});
    parts_->waiting_listener = std::make_shared<Channel::Listener>(
        environment()->actors->acquire(),
        [self = handle()](const Channel& channel, Channel::Signal) {
          caf::anon_send(self, NeedsActor{channel.context().request_id});
        });
  }

  void on_down(const caf::down_msg& down) {
    if (parts_->parent.manager == down.source) return quit(down.reason);
    if (parts_->workflows.note_down(down.source)) return;
    parts_->devices.note_down(down);
    parts_->nodes.note_down(down.source);
    for (Instance& instance : parts_->instances) parts_->workers.note_down(instance, down);
    must_tend_ = true;
  }

  void on_alarm() {
    must_tend_ = true;
    if (!active_.empty() && now() >= next_stall_check_) end_those_stalled();
    if (!active_.empty() && now() >= next_reader_check_) end_readers_in_the_way();
    for (const auto& [id, active] : active_) {
      if (now() < drain_until_) break;
      if (!active.submission->serves_live_input || now() >= flush_until_)
        active.channel().fail(Error(ErrorCode::stopped, "the runtime was stopped"));
    }
  }

  void let_go() {
    const Error error = death_of("supervisor", fail_state());
    for (const auto& [id, active] : active_) active.channel().fail(error);
    active_.clear();
    held_back_.clear();
    parts_ = nullptr;
  }

  template <FromCaller Message>
  void on(Message& message) {
    if (!awaits_manager_) return serve(message);
    held_back_.emplace_back([this, held = std::move(message)]() mutable { serve(held); });
  }

  void serve(Admit& admit) {
    const auto submission = std::move(admit.submission);
    Channel& channel = *submission->channel;
    // A child is a part of work that has been admitted. So a runtime that drains still takes it,
    // and it does not wait at the gate, which its own parent may be keeping shut.
    const bool is_child = submission->parent != 0;
    if (is_child ? !wants_children(submission->parent) : stopping()) return;
    if (registry_.active_number(channel.context().request_id)) {
      return channel.close({Error(ErrorCode::invalid_input, "a live request has this id already")});
    }
    const TimePoint time = now();
    if (active_.empty()) {
      schedule_stall_check();
      schedule_reader_check();
    }
    const RequestId id = ++last_id_;
    Active& active = active_[id] = {
        registry_.add(id, record_of(*submission, *environment()), environment()->timestamp(time)),
        submission};
    if (is_child) RequestRegistry::adopt(active_.at(submission->parent).entry, active.entry);
    if (stopping() && submission->live != nullptr) send(actor_of(id), EndInput{});
    if (submission->due || active.actor) {
      actor_of(id);
    } else {
      channel.connect(parts_->waiting_listener);
    }
    if (is_child || (gate_.empty() && admission_allows(config().admission, registry_.counts())))
      return let_in(active, time);
    active.is_at_gate = true;
    gate_.enter(caller_of(submission->request), time);
    gate_.push(first_claim(active, submission->arrival));
  }

  void on(Retire& retire) {
    auto node = active_.extract(retire.id);
    Active& active = node.mapped();
    if (active.is_at_gate) {
      const Claim claim = first_claim(active, active.submission->arrival);
      gate_.erase(claim);
      gate_.leave(claim.caller, now());
    }
    parts_->scheduler.retire(retire.id, retire.ending);
    parts_->workflows.retire(retire.id);
    note_running(active);
    registry_.end(active.entry, std::move(retire.ending), timestamp());
    if (active_.empty()) must_tend_ = true;
  }

  void on(Reached& reached) {
    for (const RequestId id : reached.ids) {
      const auto found = active_.find(id);
      if (found == active_.end()) continue;
      note_running(found->second);
      registry_.advance(found->second.entry, reached.status, timestamp());
    }
  }

  void on(NeedsActor& needs) {
    if (const auto id = registry_.active_number(needs.request_id)) actor_of(*id);
  }

  void serve(CancelById& cancel) {
    if (const auto id = registry_.active_number(cancel.request_id))
      active_.at(*id).channel().cancel();
  }

  void serve(Stop& stop) {
    if (!stopping()) {
      flush_until_ = now() + config().stop_grace;
      for (const auto& [id, active] : active_) {
        if (active.submission->live != nullptr) send(actor_of(id), EndInput{});
      }
    }
    drain_until_ = std::min(drain_until_, now() + stop.drain);
    on_alarm();
  }

  void on(WantSlot& want) { pass_on(want.claim.segment.request, want); }
  void on(ReturnSlot& returned) { pass_on(returned.id, returned); }
  void on(RunSegment& run) { pass_on(run.claim.segment.request, run); }
  void on(SlotsChanged& changed) { parts_->scheduler.on(changed, current_sender()); }

  void serve(ManageModel& manage) { ask_manager(std::move(manage)); }

  void serve(SetEndpoint& set) {
    parts_->endpoints[set.endpoint->kind] = set.endpoint;
    must_tend_ = true;
  }

  void on(ModelsChanged& changed) {
    for (const auto& [name, reason] : changed.lost_devices) parts_->devices.lose(name, reason);
    copy_instances(std::move(changed.instances), parts_->instances);
    generation_ = changed.generation;
    memory_bytes_ = changed.memory_bytes;
    if (changed.is_answer) {
      awaits_manager_ = false;
      const auto [id, time] = std::exchange(awaiting_model_, {});
      if (const auto found = active_.find(id); found != active_.end()) {
        changed.refusal ? found->second.channel().fail(*changed.refusal)
                        : schedule(found->second, time, parts_->instances.back());
      }
    }
    for (const Instance& instance : parts_->instances) {
      if (instance.failure) parts_->scheduler.fail_all(instance, std::nullopt, *instance.failure);
    }
    must_tend_ = true;
  }

  template <class Message>
    requires requires(Nodes nodes, Message message) { nodes.on(message, nullptr); }
  void on(Message& message) {
    parts_->nodes.on(message, current_sender());
    must_tend_ = true;
  }

  void serve(Examine& examine) {
    examine.report->add([&](Holding& holding) {
      for (const Instance& instance : parts_->instances) {
        if (!stopping() && instance.is_of(examine.model))
          parts_->workers.examine(instance, holding);
      }
    });
  }

  void on(DeviceStuck& stuck) {
    parts_->devices.retire(stuck);
    must_tend_ = true;
  }

  void on(DeviceReturned& returned) {
    parts_->devices.note_return(returned.name);
    must_tend_ = true;
  }

  void on(DeviceBroken& broken) { send(parts_->parent.manager, std::move(broken)); }

  void serve(Annotate& annotate) {
    registry_.annotate(annotate.request_id, annotate.annotation, timestamp());
  }

  void serve(ReportRecords& request) {
    for (const std::string& request_id : request.request_ids) {
      if (const auto id = registry_.active_number(request_id)) note_running(active_.at(*id));
    }
    request.report->add([&](auto& records) { records = registry_.look_up(request.request_ids); });
  }

  void on(ReportTimeline& request) { parts_->devices.report(request); }

  void serve(ReportState& request) {
    for (auto& [id, active] : active_) note_running(active);
    request.report->add([&](State& state) {
      state.observed_at = timestamp();
      state.config = config();
      state.config.on_device_lost = nullptr;
      state.registry = registry_.snapshot();
      const auto metrics = admission_metrics(config().admission, registry_.counts());
      state.admission.assign(metrics.begin(), metrics.end());
      state.slots_in_use = parts_->scheduler.slots_in_use();
      state.workflow_segments = parts_->workflows.places_in_use();
      state.generation = generation_;
      state.memory_bytes = memory_bytes_;
      for (const Instance& instance : parts_->instances) report_on(instance, state.models);
      parts_->nodes.report(state.cluster);
    });
    parts_->devices.report(request);
    for (const Instance& instance : parts_->instances) {
      for (const Instance::Worker& worker : instance.workers) {
        if (worker.actor) send(worker.actor, request);
      }
    }
  }

  void settle() {
    while (!stopping() || !active_.empty()) {
      open_gate();
      while (parts_->scheduler.take_change() || must_tend_) tend();
      parts_->scheduler.use_new_room();
      if (awaits_manager_ || held_back_.empty()) return;
      held_back_.front()();
      held_back_.pop_front();
    }
    quit();
  }

 private:
  struct Parts {
    explicit Parts(Parent lent) : parent(std::move(lent)) {}

    Parent parent;
    Devices devices{parent};
    Endpoints endpoints;
    std::list<Instance> instances;  // Oldest first.
    Workflows workflows{parent, endpoints};
    Scheduler scheduler{parent};
    Workers workers{parent, devices, scheduler};
    Nodes nodes{parent, instances, scheduler};
    std::shared_ptr<const Channel::Listener> waiting_listener;
  };

  struct Active {
    RequestRegistry::Active entry;
    std::shared_ptr<Submission> submission;
    RequestActor actor;
    bool is_at_gate = false;
    Watchdog watchdog;

    Channel& channel() const { return *submission->channel; }
  };

  bool stopping() const { return drain_until_ != TimePoint::max(); }
  double timestamp() { return environment()->timestamp(now()); }

  bool wants_children(RequestId parent) const {
    const auto found = active_.find(parent);
    return found != active_.end() && !found->second.channel().is_ending();
  }

  template <class Message>
  void pass_on(RequestId id, Message& message) {
    parts_->workflows.has(id) ? parts_->workflows.on(message) : parts_->scheduler.on(message);
  }

  /// A request's actor starts only when it has work, so that a waiting request takes little memory.
  const RequestActor& actor_of(RequestId id) {
    Active& active = active_.at(id);
    if (!active.actor)
      active.actor = spawn_request(system(), environment(), {id, active.submission, handle()});
    return active.actor;
  }

  static Claim first_claim(const Active& active, TimePoint since) {
    const Submission& submission = *active.submission;
    return {.segment = {active.entry->number, 0},
            .priority = submission.request.priority,
            .due = submission.pace == Pace::none && !submission.wanted_by ? submission.due
                                                                          : submission.wanted_by,
            .served = submission.served,
            .waiting_since = since,
            .caller = caller_of(submission.request),
            .continues = submission.continues,
            .pace = submission.pace};
  }

  void open_gate() {
    while (!awaits_manager_ && !gate_.empty() &&
           admission_allows(config().admission, registry_.counts())) {
      const Claim claim = gate_.pop(now());
      gate_.leave(claim.caller, now());
      Active& active = active_.at(claim.segment.request);
      active.is_at_gate = false;
      gate_moved_ = true;
      must_tend_ = must_tend_ || gate_.empty();
      let_in(active, now());
    }
  }

  void let_in(Active& active, TimePoint time) {
    if (active.channel().is_ending()) return;
    const Submission& submission = *active.submission;
    if (submission.workflow) {
      registry_.advance(active.entry, Status::running, environment()->timestamp(time));
      return parts_->workflows.enter(first_claim(active, time), active.submission);
    }
    ModelKey key{submission.endpoint, submission.request.model, submission.wanted_fingerprint};
    for (Instance& instance : parts_->instances) {
      if (!instance.closed && instance.is_of(key)) return schedule(active, time, instance);
    }
    awaiting_model_ = {active.entry->number, time};
    ask_manager(OpenModel{std::move(key)});
  }

  template <class Message>
  void ask_manager(Message message) {
    tell_manager_of_usage();
    send(parts_->parent.manager, std::move(message));
    awaits_manager_ = true;
  }

  void tell_manager_of_usage() {
    for (Instance& instance : parts_->instances) {
      // A replaced adapter keeps its models while some of its requests may be at the gate.
      const bool is_replaced = parts_->endpoints.at(instance.endpoint->kind) != instance.endpoint;
      tell_usage(parts_->parent.manager, instance, is_replaced && gate_.empty());
    }
  }

  void schedule(Active& active, TimePoint time, Instance& instance) {
    const Submission& submission = *active.submission;
    const auto error = error_from([&] {
      if (const auto needed = Instance::role_for(submission.way); !instance.takes_work(needed)) {
        if (auto problem = parts_->workers.problem_of(instance, needed)) throw Error(*problem);
      }
      parts_->scheduler.enter(first_claim(active, time), active.submission, instance);
    });
    if (error) return active.channel().fail(*error);
    registry_.advance(active.entry,
                      submission.way == Way::staged ? Status::cpu_preparing : Status::queued,
                      environment()->timestamp(time));
  }

  void note_running(Active& active) {
    if (!active.submission->has_started()) return;
    registry_.advance(active.entry, Status::running,
                      environment()->timestamp(active.submission->started_at));
  }

  /// Does what has come due, and sets the alarm for what will. An idle runtime has none.
  void tend() {
    must_tend_ = false;
    if (active_.empty()) {
      clear_alarm();
    } else {
      wake_by(std::min(next_stall_check_, next_reader_check_));
      for (const TimePoint time : {drain_until_, flush_until_}) {
        if (time > now()) wake_by(time);
      }
    }
    for (Instance& instance : parts_->instances) {
      parts_->nodes.tend(instance);
      parts_->workers.tend(instance);
    }
    tell_manager_of_usage();
  }

  void schedule_stall_check() {
    next_stall_check_ = now() + Watchdog::interval(config().stall_limit);
    wake_by(next_stall_check_);
  }

  void end_those_stalled() {
    for (auto& [id, active] : active_) {
      const bool waits = active.is_at_gate ? gate_moved_
                                           : parts_->scheduler.waits_with_reason(id) ||
                                                 parts_->workflows.waits_with_reason(id);
      if (!active.watchdog.has_expired(active.submission->take_progress() || waits)) continue;
      const char* cause = parts_->scheduler.lacks_node(id) ? ": no node serves its model" : "";
      active.channel().fail(Error(ErrorCode::deadline_exceeded,
                                  "the request made no progress within stall_limit (" +
                                      config::duration_text(config().stall_limit) + ")" + cause));
    }
    gate_moved_ = false;
    parts_->scheduler.forget_movement();
    schedule_stall_check();
  }

  void schedule_reader_check() {
    next_reader_check_ = now() + config().slow_reader_grace;
    wake_by(next_reader_check_);
  }

  void end_readers_in_the_way() {
    const bool room_is_wanted =
        std::ranges::count(parts_->instances, ModelPhase::awaiting_room, &Instance::phase) > 0;
    for (auto& [id, active] : active_) {
      if (!active.channel().reader_stood_still()) continue;
      if (gate_.empty() && !parts_->scheduler.holds_others_up(id, room_is_wanted)) continue;
      active.channel().fail(Error(ErrorCode::overloaded,
                                  "the reply was not read within slow_reader_grace, and other "
                                  "requests were waiting for it"));
    }
    schedule_reader_check();
  }

  std::unique_ptr<Parts> parts_;
  RequestRegistry registry_;
  std::pmr::unsynchronized_pool_resource memory_;
  std::pmr::unordered_map<RequestId, Active> active_{&memory_};
  RequestId last_id_ = 0;
  FairQueue gate_;  // The requests that an admission limit holds back.
  bool gate_moved_ = false;
  bool must_tend_ = false;
  bool awaits_manager_ = false;
  std::pair<RequestId, TimePoint> awaiting_model_;  // The request, or 0, and when it was let in.
  std::deque<std::function<void()>> held_back_;
  std::int64_t generation_ = 0;
  std::size_t memory_bytes_ = 0;
  TimePoint next_stall_check_;
  TimePoint next_reader_check_;
  TimePoint drain_until_ = TimePoint::max();
  TimePoint flush_until_ = TimePoint::max();  // Live input gets this long, whatever the drain.
};

}  // namespace

SupervisorActor spawn_supervisor(caf::actor_system& system, SharedEnvironment environment) {
  return system.spawn<Supervisor>(std::move(environment));
}

}  // namespace troupe::actors
