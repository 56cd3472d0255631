#include <list>
#include <set>

#include "actors/actor_base.hpp"
#include "actors/segmenter_jobs.hpp"

namespace troupe::actors {
namespace {

using Then = Segmenter::Then;
using Next = LiveSegmenter::Next;

/// Reruns are limited, because the segment may be what breaks its devices. But one fault can break
/// all cards at once, and the segment must then be able to try each of them and reach the spare.
int most_reruns(const Placement& placement) {
  return std::max(2, placement.spares.empty() ? 0 : static_cast<int>(placement.devices.size()));
}

void complete_totals(Profile& profile, Duration total) {
  const double explained = profile.queue_wait_ms + profile.prefill_ms + profile.decode_ms +
                           profile.finalize_wait_ms + profile.synth_ms + profile.run_ms;
  profile.worker_residual_ms = std::max(0.0, profile.worker_total_ms - explained);
  profile.worker_other_ms = profile.finalize_wait_ms + profile.worker_residual_ms;
  profile.request_total_ms = milliseconds_of(total);
}

/// Keeps one request's deadline and delivers its one ending. For the staged way it also has the
/// input cut into segments, a few at a time, joins their outputs in order, and has those that
/// were lost with their device or node run again. Live input is cut whenever there is enough.
class RequestState final : public ActorBase<RequestState, RequestActor> {
 public:
  static constexpr const char* role = "troupe.request";

  RequestState(caf::actor_config& actor_config, SharedEnvironment environment, RequestSetup setup)
      : ActorBase(actor_config, std::move(environment)), setup_(std::move(setup)) {
    if (setup_.submission->way == Way::staged && !setup_.submission->segmenter) {
      segments_.emplace_back();
      then_ = Then::end_of_input;
    }
  }

  void start() {
    if (const auto due = setup_.submission->due) wake_by(*due);
  }

  void on_alarm() {
    channel().fail(Error(ErrorCode::deadline_exceeded, "the request was not done by its deadline"));
  }

  void let_go() {
    Ending ending = channel().is_ending() ? channel().decide({})
                                          : channel().decide({death_of("request", fail_state())});
    ending.profile.add(profile_);
    complete_totals(ending.profile, now() - setup_.submission->arrival);
    caf::anon_send(setup_.supervisor, Retire{setup_.id, ending});
    channel().close(std::move(ending));
    segments_.clear();
    setup_ = {};
  }

  void on(End /*unused*/) { quit(); }

  void on(Streaming /*unused*/) {
    send(setup_.supervisor, Reached{{setup_.id}, Status::streaming});
  }

  void on(SlotGranted& granted) {
    slot_ = Slot::granted;
    claim_ = granted.claim;
    const int planned = setup_.submission->most_segments;
    most_segments_ = planned > 0 ? std::min(planned, granted.most_segments) : granted.most_segments;
    advance();
  }

  void on(CutMade& made) {
    if (made.error) return channel().fail(*made.error);
    setup_.submission->note_progress();
    segmenter_busy_ = false;
    profile_.prepare_wall_ms += milliseconds_of(made.took);
    then_ = made.cut.then;
    playing_time_ = made.playing_time;
    if (is_live()) {
      claim_ = claim_for(next_index());
      then_ = Then::await_outputs;
      next_ = Next::nothing;
      has_cut_ = has_news_ = true;
    }
    if (made.cut.segment) {
      SegmentInput input{std::move(*made.cut.segment)};
      if (setup_.submission->endpoint->can_run_again())
        input.kept = std::make_shared<const Payload>(std::exchange(input.only, {}));
      segments_.push_back({.input = input.kept, .is_draft = claim_.is_draft});
      send(setup_.supervisor, RunSegment{claim_, std::move(input), made.cut.stays});
    } else {
      send(setup_.supervisor, ReturnSlot{setup_.id});
    }
    advance();
  }

  void on(InputPushed /*unused*/) {
    *input_is_announced_ = false;
    has_news_ = true;
    advance();
  }

  void on(EndInput /*unused*/) {
    has_news_ = must_end_input_ = true;
    advance();
  }

  void on(InputHeard& news) {
    segmenter_busy_ = false;
    setup_.submission->note_progress();
    const Next before = std::exchange(next_, news.heard.next);
    if (next_ == Next::end_of_input) then_ = Then::end_of_input;
    if (next_ >= Next::segment) drop_drafts();
    if (next_ == Next::segment && before != next_) {
      wanted_since_ = now();
      if (slot_ == Slot::wanted) send(setup_.supervisor, WantSlot{claim_for(next_index()), true});
    }
    deliver({std::move(news.heard.data), false, news.error});
    advance();
  }

  void on(SegmentProgress& progress) {
    if (progress.index < joined_ || segment_at(progress.index).ending) {
      // It is a draft that has been dropped, and its worker may not have been told.
      if (!progress.ending) send(progress.worker, Withdraw{setup_.id});
      return;
    }
    Segment& segment = segment_at(progress.index);
    segment.worker = progress.worker;
    segment.owed += static_cast<int>(progress.outputs.size());
    const auto repeated = std::min(segment.to_skip, std::ssize(progress.outputs));
    progress.outputs.erase(progress.outputs.begin(), progress.outputs.begin() + repeated);
    segment.to_skip -= repeated;
    held_outputs_ += std::ssize(progress.outputs);
    if (held_outputs_ > config().max_buffered_chunks) {
      return channel().fail(
          Error(ErrorCode::overloaded, "more than max_buffered_chunks outputs wait to be joined"));
    }
    std::ranges::move(progress.outputs, std::back_inserter(segment.outputs));
    segment.ending = std::move(progress.ending);
    if (segment.ending) segment.input = nullptr;
    served_ += progress.device_time;
    advance();
  }

  void on(SegmentLost& lost) {
    if (lost.index < joined_ || segment_at(lost.index).ending) return;
    Segment& segment = segment_at(lost.index);
    const Endpoint& endpoint = *setup_.submission->endpoint;
    // Only an adapter with a codec promises that another device gives the same outputs.
    const bool is_bound = segment.joined > 0 && !endpoint.codec;
    if (lost.error && (is_bound || segment.reruns == most_reruns(endpoint.placement)))
      return channel().fail(*lost.error);
    held_outputs_ -= std::ssize(segment.outputs);
    segment = {.input = std::move(segment.input),
               .reruns = segment.reruns + (lost.error ? 1 : 0),
               .joined = segment.joined,
               .to_skip = segment.joined,
               .is_draft = segment.is_draft};
    // The supervisor starts the segment of an uncut input itself.
    if (!setup_.submission->segmenter) return send(setup_.supervisor, WantSlot{claim_for(0)});
    lost_.insert(lost.index);
    advance();
  }

  void on(Joined& joined) {
    segmenter_busy_ = false;
    profile_.pack_ms += milliseconds_of(joined.took);
    playing_time_ = joined.playing_time;
    has_news_ = is_live();
    deliver(std::move(joined));
    advance();
  }

  void on(RoomMade /*unused*/) { advance(); }

 private:
  enum class Slot { none, wanted, granted };

  struct Segment {
    std::vector<Payload> outputs;
    std::optional<Ending> ending;
    WorkerActor worker;
    int owed = 0;                          // Credit that its worker has yet to be sent.
    std::shared_ptr<const Payload> input;  // Kept while it may have to run again.
    int reruns = 0;                        // After the loss of a device.
    std::ptrdiff_t joined = 0;             // Outputs that have been joined.
    std::ptrdiff_t to_skip = 0;            // Joined outputs that a rerun will repeat.
    bool is_draft = false;
  };

  Channel& channel() const { return *setup_.submission->channel; }
  bool is_live() const { return setup_.submission->live != nullptr; }
  int next_index() const { return joined_ + static_cast<int>(segments_.size()); }
  Segment& segment_at(int index) { return *std::next(segments_.begin(), index - joined_); }

  /// Starts whatever can be done now. The segmenter does one thing at a time.
  void advance() {
    if (channel().is_ending()) return;
    if (!segmenter_busy_) join_what_is_ready();
    if (!segmenter_busy_ && slot_ == Slot::granted) lost_.empty() ? cut() : run_again();
    if (segmenter_busy_ ||
        !channel().has_room([self = handle()] { caf::anon_send(self, RoomMade{}); })) {
      return;
    }
    for (int index = joined_; Segment & segment : segments_) {
      if (segment.owed > 0 && !segment.ending) {
        send(segment.worker, Credit{{setup_.id, index}, std::exchange(segment.owed, 0)});
      }
      ++index;
    }
    if (slot_ == Slot::none &&
        (!lost_.empty() || (has_input() && std::ssize(segments_) < most_segments_))) {
      slot_ = Slot::wanted;
      send(setup_.supervisor, WantSlot{claim_for(lost_.empty() ? next_index() : *lost_.begin())});
    }
    if (has_news_ && has_cut_ && then_ != Then::end_of_input) hear();
  }

  bool has_input() const {
    if (is_live()) return next_ == Next::draft || next_ == Next::segment;
    return then_ == Then::cut_again || (then_ == Then::await_outputs && segments_.empty());
  }

  CallerId caller() const { return caller_of(setup_.submission->request); }

  Claim claim_for(int index) {
    // Segments under way are charged ahead, so that a long input counts as long from its start.
    Claim claim{.segment = {setup_.id, index},
                .priority = setup_.submission->request.priority,
                .due = setup_.submission->due,
                .served = served_ + (index - joined_) * config().scheduling.service_quantum,
                .waiting_since = now(),
                .caller = caller()};
    if (is_live()) {
      claim.served = {};
      claim.is_draft = index == next_index() && next_ == Next::draft;
      if (!claim.is_draft) claim.due = wanted_since_;
    }
    if (!playing_time_) return claim;
    claim.pace = first_data_at_ ? Pace::playing : Pace::starting;
    claim.due.reset();
    // Where a lost segment lies in the reply is not known, and the listener may be close behind.
    if (first_data_at_) claim.due = lost_.empty() ? *first_data_at_ + *playing_time_ : now();
    return claim;
  }

  /// A lost segment takes the slot even if that was meant for a cut, as later outputs wait for it.
  void run_again() {
    slot_ = Slot::none;
    claim_.segment.index = lost_.extract(lost_.begin()).value();
    const Segment& segment = segment_at(claim_.segment.index);
    claim_.is_draft = segment.is_draft;
    send(setup_.supervisor, RunSegment{claim_, {.kept = segment.input}});
  }

  std::vector<Payload> take_outputs_in_order() {
    std::vector<Payload> outputs;
    for (; !segments_.empty(); segments_.pop_front(), ++joined_) {
      Segment& front = segments_.front();
      front.joined += std::ssize(front.outputs);
      std::ranges::move(front.outputs, std::back_inserter(outputs));
      front.outputs.clear();
      if (!front.ending) break;
      profile_.add(front.ending->profile);
      if (!front.ending->finish_reason.empty()) finish_reason_ = front.ending->finish_reason;
    }
    held_outputs_ -= std::ssize(outputs);
    return outputs;
  }

  void cut() {
    slot_ = Slot::none;
    segmenter_busy_ = true;
    // A live cut never waits for input, so it need not queue behind those that may.
    run_on(is_live() ? *environment()->workers : *environment()->readers, caller(),
           [submission = setup_.submission, clock = environment()->executors] {
             return make_cut(*submission->segmenter, *clock);
           });
  }

  void hear() {
    has_news_ = false;
    segmenter_busy_ = true;
    std::function<void()> on_input;
    if (!input_is_announced_) {
      input_is_announced_ = std::make_shared<std::atomic<bool>>();
      on_input = [is_announced = input_is_announced_, announce = sender_of(InputPushed{})] {
        if (!is_announced->exchange(true)) announce();
      };
    }
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the job owns what it captures.
    run_on(
        *environment()->workers, caller(),
        [submission = setup_.submission, on_input, ends = std::exchange(must_end_input_, false)] {
          return hear_input(*submission->live, on_input, ends);
        });
  }

  void drop_drafts() {
    setup_.submission->first_wanted_draft = next_index();
    for (int index = joined_; Segment & segment : segments_) {
      if (segment.is_draft) {
        if (segment.worker && !segment.ending) send(segment.worker, Withdraw{setup_.id});
        held_outputs_ -= std::ssize(segment.outputs);
        segment = {.ending = Ending()};
        lost_.erase(index);
      }
      ++index;
    }
  }

  void join_what_is_ready() {
    std::vector<Payload> outputs = take_outputs_in_order();
    const bool last = then_ == Then::end_of_input && segments_.empty();
    if (outputs.empty() && !last) return;
    if (!setup_.submission->segmenter) return deliver({std::move(outputs), last});
    segmenter_busy_ = true;
    run_on(*environment()->workers, caller(),
           [submission = setup_.submission, clock = environment()->executors,
            outputs = std::move(outputs), last]() mutable {
             return join_outputs(*submission->segmenter, std::move(outputs), last, *clock);
           });
  }

  void deliver(Joined joined) {
    if (!first_data_at_ && !joined.data.empty()) first_data_at_ = now();
    for (auto& payload : joined.data) channel().push(std::move(payload));
    if (joined.error || joined.last) channel().ask_to_end({joined.error, false, finish_reason_});
  }

  RequestSetup setup_;
  Profile profile_;
  std::string finish_reason_;
  Duration served_ = setup_.submission->served;
  std::optional<Duration> playing_time_;
  std::optional<TimePoint> first_data_at_;
  Slot slot_ = Slot::wanted;
  Claim claim_;  // For the granted slot.
  Then then_ = Then::cut_again;
  bool segmenter_busy_ = false;
  std::list<Segment> segments_;  // Cut and not yet joined.
  int most_segments_ = 1;
  std::set<int> lost_;  // Those of them that wait to run again.
  int joined_ = 0;
  std::ptrdiff_t held_outputs_ = 0;

  // For live input:
  Next next_ = Next::nothing;
  TimePoint wanted_since_ = setup_.submission->arrival;  // When the next segment became due.
  bool has_cut_ = false;
  std::shared_ptr<std::atomic<bool>> input_is_announced_;  // An `InputPushed` is on its way.
  bool has_news_ = false;  // The segmenter has something new to look at.
  bool must_end_input_ = false;
};

}  // namespace

RequestActor spawn_request(caf::actor_system& system, SharedEnvironment environment,
                           RequestSetup setup) {
  const auto submission = setup.submission;
  auto use = environment->actors->acquire();
  // With no deadline to set, it need not run before its first message.
  RequestActor request =
      submission->due
          ? system.spawn<RequestState>(std::move(environment), std::move(setup))
          : system.spawn<RequestState, caf::lazy_init>(std::move(environment), std::move(setup));
  submission->channel->connect(std::make_shared<Channel::Listener>(
      std::move(use), [request](const Channel&, Channel::Signal signal) {
        if (signal == Channel::Signal::streaming) return caf::anon_send(request, Streaming{});
        caf::anon_send(request, End{});
      }));
  return request;
}

}  // namespace troupe::actors
