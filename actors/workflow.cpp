#include "actors/actor_base.hpp"
#include "actors/intake.hpp"
#include "actors/readers.hpp"

namespace troupe::actors {
namespace {

/// Has a child's adapter plan it. It ranks as its parent's segment would. Throws to refuse it.
std::shared_ptr<Submission> accept_child(Request request, const Submission& parent,
                                         const Claim& claim, const Endpoints& endpoints,
                                         TimePoint now) {
  request.caller = parent.request.caller;
  request.priority = parent.request.priority;
  auto endpoint = endpoint_among(endpoints, request.kind);
  auto child = accept(std::move(request), std::move(endpoint), now);
  child->parent = claim.segment.request;
  child->depth = parent.depth + 1;
  if (child->workflow && child->depth >= WorkflowStep::most_depth) {
    throw Error(ErrorCode::internal, "workflows may be nested only " +
                                         std::to_string(WorkflowStep::most_depth) + " deep");
  }
  if (parent.due) child->due = std::min(*parent.due, child->due.value_or(*parent.due));
  if (claim.due && claim.due != parent.due) child->wanted_by = claim.due;
  if (claim.pace != Pace::none) child->pace = claim.pace;
  child->served = claim.served;
  child->continues = claim.continues || claim.segment.index > 0;
  child->serves_live_input = parent.serves_live_input || child->serves_live_input;
  return child;
}

/// On an executor. The children are only planned here. The actor submits them, so that none can
/// start after it has gone.
template <class Decide>
StepMade make_step(std::shared_ptr<const Submission> parent, const Claim& claim, Decide& decide,
                   const Endpoints& endpoints, const Executors& clock) {
  const TimePoint started = clock.now();
  StepMade made{std::move(parent)};
  made.error = error_from([&] {
    made.step = decide();
    if (!made.step.children.empty() && !made.step.outputs.empty())
      throw Error(ErrorCode::internal, "a workflow's step may not have both children and outputs");
    if (made.step.children.size() <= WorkflowStep::most_children) return;
    throw Error(ErrorCode::internal, "a workflow's step may have only " +
                                         std::to_string(WorkflowStep::most_children) + " children");
  });
  if (made.error) return made;
  made.refusal = error_from([&] {
    for (Request& request : std::exchange(made.step.children, {})) {
      made.children.push_back(
          accept_child(std::move(request), *made.parent, claim, endpoints, clock.now()));
    }
  });
  made.took = clock.now() - started;
  return made;
}

/// Takes one segment through the steps of its request's workflow. To the request's actor it is a
/// worker like any other. It reads its children's replies whole, so they never wait for a reader.
class WorkflowRun final : public ActorBase<WorkflowRun, WorkflowActor> {
 public:
  static constexpr const char* role = "troupe.workflow";

  WorkflowRun(caf::actor_config& actor_config, SharedEnvironment environment, WorkflowSetup setup)
      : ActorBase(actor_config, std::move(environment)), setup_(std::move(setup)) {}

  void start() {
    watch(setup_.owner);
    StartSegment& segment = setup_.segment;
    profile_.engine_policy_wait_ms = milliseconds_of(segment.policy_wait);
    profile_.engine_prepare_queue_admission_wait_ms = milliseconds_of(segment.slot_wait);
    // The request must know whom to tell when the draft is outdated.
    if (claim().is_draft)
      send(segment.request, SegmentProgress{claim().segment.index, {}, handle()});
    take_step([&workflow = parent().workflow, input = std::move(segment.input)]() mutable {
      return workflow(input.take());
    });
  }

  void on_down(const caf::down_msg& /*down*/) { quit(); }

  void let_go() {
    if (!is_done_ && !is_dropped()) parent().channel->fail(death_of("workflow", fail_state()));
    if (is_deciding_) parent().segments_in_preprocessing--;
    cancel_children();
    step_ = {};
    setup_ = {};
  }

  void on(StepMade& made) {
    is_deciding_ = false;
    parent().segments_in_preprocessing--;
    parent().note_progress();
    if (made.error) parent().channel->fail(*made.error);
    if (is_dropped()) return;
    profile_.prepare_wall_ms += milliseconds_of(made.took);
    step_ = std::move(made.step);
    if (made.refusal) return handle_failure(made.children.size(), *made.refusal);
    if (made.children.empty()) return finish(std::move(step_.outputs));
    replies_.assign(made.children.size(), {});
    for (auto& child : made.children) submit(std::move(child));
  }

  void on(Readable& readable) {
    const auto child = children_.extract(readable.number);
    if (child.empty() || is_dropped()) return;
    const auto& [position, channel] = child.mapped();
    const Ending& ending = (replies_.at(position) = take_reply(*channel)).ending;
    parent().note_progress();
    profile_.add(ending.profile);
    if (ending.cancelled) return parent().channel->cancel();
    if (ending.error) return handle_failure(position, *ending.error);
    if (children_.empty()) go_on();
  }

  /// `Withdraw` takes effect in `settle`. The other messages to workers concern only models.
  template <class Message>
  void on(Message& /*message*/) {}

  void settle() {
    if (is_done_ || is_dropped()) quit();
  }

 private:
  struct Child {
    std::size_t position = 0;  // In its step.
    std::shared_ptr<Channel> channel;
  };

  const Submission& parent() const { return *setup_.segment.submission; }
  const Claim& claim() const { return setup_.segment.claim; }
  bool is_dropped() const { return parent().has_dropped(claim()); }

  template <class Decide>
  void take_step(Decide decide) {
    if (++steps_ > WorkflowStep::most_steps) {
      return parent().channel->fail(Error(
          ErrorCode::internal, "a workflow may take only " +
                                   std::to_string(WorkflowStep::most_steps) + " steps a segment"));
    }
    is_deciding_ = true;
    parent().segments_in_preprocessing++;
    run_on(*environment()->workers, claim().caller,
           [parent = setup_.segment.submission, claim = claim(), decide = std::move(decide),
            endpoints = setup_.endpoints, clock = environment()->executors]() mutable {
             return make_step(parent, claim, decide, endpoints, *clock);
           });
  }

  void submit(std::shared_ptr<Submission> child) {
    const std::uint64_t number = ++submitted_;
    Channel::Setup setup = channel_setup(*child, child->request.id, *environment());
    setup.pause_at = std::numeric_limits<int>::max();
    setup.on_ready = [wake = sender_of(Readable{number})](Channel& channel) {
      if (channel.is_closed()) wake();
    };
    child->channel = std::make_shared<Channel>(std::move(setup));
    children_.emplace(number, Child{children_.size(), child->channel});
    send(setup_.owner, Admit{std::move(child)});
  }

  void cancel_children() {
    for (const auto& [number, child] : children_) child.channel->cancel();
    children_.clear();
  }

  void handle_failure(std::size_t position, const Error& error) {
    cancel_children();
    // Children share the deadline, and may notice it first. It is no failure of theirs.
    const bool is_late = now() >= parent().due.value_or(TimePoint::max());
    if (!step_.on_failure || is_late) return parent().channel->fail(error);
    take_step([on_failure = std::move(step_.on_failure), position, error] {
      return on_failure(position, error);
    });
  }

  void go_on() {
    finish_reason_ = replies_.back().ending.finish_reason;
    if (step_.then) {
      return take_step(
          [then = std::move(step_.then), replies = std::exchange(replies_, {})]() mutable {
            return then(std::move(replies));
          });
    }
    std::vector<Payload> outputs;
    for (Reply& reply : replies_) std::ranges::move(reply.data, std::back_inserter(outputs));
    finish(std::move(outputs));
  }

  void finish(std::vector<Payload> outputs) {
    is_done_ = true;
    const std::chrono::duration<double, std::milli> device_time(profile_.device_share_ms);
    send(setup_.segment.request,
         SegmentProgress{claim().segment.index, std::move(outputs), handle(),
                         Ending{.finish_reason = finish_reason_, .profile = profile_},
                         std::chrono::duration_cast<Duration>(device_time)});
  }

  WorkflowSetup setup_;
  WorkflowStep step_;
  std::map<std::uint64_t, Child> children_;  // Those under way, by the order of submission.
  std::vector<Reply> replies_;
  Profile profile_;
  std::string finish_reason_;
  std::uint64_t submitted_ = 0;
  int steps_ = 0;
  bool is_deciding_ = false;  // A step is being made on an executor.
  bool is_done_ = false;
};

}  // namespace

WorkerActor spawn_workflow(caf::actor_system& system, SharedEnvironment environment,
                           WorkflowSetup setup) {
  return system.spawn<WorkflowRun>(std::move(environment), std::move(setup));
}

}  // namespace troupe::actors
