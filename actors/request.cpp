#include <deque>

#include "actors/actor_base.hpp"

namespace troupe::actors {
namespace {

using Then = Segmenter::Then;

/// Has one request's input cut into segments, a few at a time, joins their outputs in order, and
/// gives the caller exactly one ending.
class RequestState final : public ActorBase<RequestState, RequestActor> {
 public:
  RequestState(caf::actor_config& actor_config, SharedEnvironment environment, RequestSetup setup)
      : ActorBase(actor_config, std::move(environment)), setup_(std::move(setup)) {}

  void start() {
    monitor(setup_.supervisor);
    if (setup_.timeout) due_ = now() + std::clamp(*setup_.timeout, Duration(0), longest_timeout);
  }

  void on_down(const caf::down_msg& /*supervisor*/) {
    end({Error(ErrorCode::stopped, "the runtime has stopped")});
  }

  void on_exit() override {
    setup_.channel->push(Ending{Error(ErrorCode::internal, "the request's actor died")});
    caf::anon_send(std::exchange(setup_.supervisor, nullptr), Retire{setup_.id});
  }

  // The alarm is set only now, so that `Retire` cannot reach the supervisor before `Admit`.
  void on(Admitted /*unused*/) {
    if (due_) {
      // Unlike a delayed message, this timer goes away with the actor.
      request(handle(), std::max<Duration>(*due_ - now(), std::chrono::microseconds(1)), Alarm{})
          .then([] {},
                [this](const caf::error&) {
                  end({Error(ErrorCode::deadline_exceeded,
                             "the request was not done by its deadline")});
                });
    }
    advance();
  }

  void on(SlotGranted /*unused*/) {
    slot_ = Slot::granted;
    advance();
  }

  void on(CutMade& made) {
    if (made.error) return end({made.error});
    segmenter_busy_ = false;
    then_ = made.cut.then;
    if (made.cut.segment) {
      send(setup_.supervisor, RunSegment{next_claim(), std::move(*made.cut.segment)});
      segments_.emplace_back();
    } else {
      send(setup_.supervisor, ReleaseSlot{setup_.id});
    }
    advance();
  }

  void on(SegmentProgress& progress) {
    Segment& segment = segments_.at(progress.index - joined_);
    std::ranges::move(progress.outputs, std::back_inserter(segment.outputs));
    if (progress.ended) {
      segment.ended = true;
      served_ += progress.device_time;
      send(setup_.supervisor, ReleaseSlot{setup_.id});
    }
    advance();
  }

  void on(Joined& joined) {
    segmenter_busy_ = false;
    unread_ += static_cast<int>(joined.data.size());
    for (auto& payload : joined.data) setup_.channel->push(Data{std::move(payload)});
    if (joined.error || joined.last) return end({joined.error});
    advance();
  }

  void on(ChunkRead /*unused*/) {
    --unread_;
    advance();
  }

  void on(End& message) { end(message.ending); }

  static caf::delegated<void> on(Alarm /*unused*/) { return {}; }

 private:
  static constexpr Duration longest_timeout = std::chrono::days(3650);

  enum class Slot { none, wanted, granted };

  struct Segment {
    std::vector<Payload> outputs;
    bool ended = false;
  };

  void end(const Ending& ending) {
    setup_.channel->push(ending);
    quit();
  }

  /// Starts whatever can be done now. The segmenter does one thing at a time.
  void advance() {
    if (segmenter_busy_) return;
    std::vector<Payload> outputs = take_outputs_in_order();
    const bool last = then_ == Then::end_of_input && segments_.empty();
    if (!outputs.empty() || last) return join(std::move(outputs), last);
    if (slot_ == Slot::granted) return cut();
    if (slot_ == Slot::none && may_cut()) {
      slot_ = Slot::wanted;
      send(setup_.supervisor, WantSlot{next_claim()});
    }
  }

  bool may_cut() const {
    const bool has_input =
        then_ == Then::cut_again || (then_ == Then::await_outputs && segments_.empty());
    return has_input && std::ssize(segments_) < config().max_segments_per_request &&
           unread_ < config().max_unread_chunks;
  }

  Claim next_claim() {
    const auto in_flight = static_cast<int>(segments_.size());
    // Segments under way are charged ahead, so that a long input counts as long from its start.
    return {{setup_.id, joined_ + in_flight},
            setup_.priority,
            due_,
            served_ + in_flight * config().scheduling.service_quantum,
            now()};
  }

  std::vector<Payload> take_outputs_in_order() {
    std::vector<Payload> outputs;
    for (; !segments_.empty(); segments_.pop_front(), ++joined_) {
      std::ranges::move(segments_.front().outputs, std::back_inserter(outputs));
      segments_.front().outputs.clear();
      if (!segments_.front().ended) break;
    }
    return outputs;
  }

  void cut() {
    slot_ = Slot::none;
    segmenter_busy_ = true;
    run_on(*environment()->readers, [segmenter = setup_.segmenter] {
      CutMade made;
      made.error = error_from([&] { made.cut = segmenter->cut(); });
      return made;
    });
  }

  void join(std::vector<Payload> outputs, bool last) {
    segmenter_busy_ = true;
    run_on(*environment()->workers,
           [segmenter = setup_.segmenter, outputs = std::move(outputs), last]() mutable {
             Joined joined{{}, last, {}};
             const auto data = std::back_inserter(joined.data);
             joined.error = error_from([&] {
               for (auto& output : outputs)
                 std::ranges::move(segmenter->join(std::move(output)), data);
               if (last) std::ranges::move(segmenter->finish(), data);
             });
             return joined;
           });
  }

  RequestSetup setup_;
  std::optional<TimePoint> due_;
  Duration served_{};
  Slot slot_ = Slot::none;
  Then then_ = Then::cut_again;
  bool segmenter_busy_ = false;
  std::deque<Segment> segments_;  // Cut and not yet joined.
  int joined_ = 0;
  int unread_ = 0;
};

}  // namespace

RequestActor spawn_request(caf::actor_system& system, SharedEnvironment environment,
                           RequestSetup setup) {
  const auto channel = setup.channel;
  RequestActor request = system.spawn<RequestState>(std::move(environment), std::move(setup));
  channel->connect([request](Channel::Signal signal) {
    if (signal == Channel::Signal::chunk_read) return caf::anon_send(request, ChunkRead{});
    caf::anon_send(request, End{{.cancelled = true}});
  });
  return request;
}

}  // namespace troupe::actors
