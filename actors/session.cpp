#include <map>

#include "actors/actor_base.hpp"
#include "actors/policy/order.hpp"

namespace troupe::actors {
namespace {

/// One model's continuous batch. It sends each member to what the member needs next, and lets one
/// onto the device only with a place in the batch and its cache memory reserved.
class Session final : public ActorBase<Session, SessionActor> {
 public:
  Session(caf::actor_config& actor_config, SharedEnvironment environment, SessionSetup setup)
      : ActorBase(actor_config, std::move(environment)),
        setup_(std::move(setup)),
        waiting_(config().scheduling) {}

  void start() {
    monitor(setup_.owner);
    monitor(setup_.device);
    for (const Need stage : {Need::prepare, Need::dispatch, Need::decode, Need::finalize}) {
      const int limit = stage == Need::prepare ? setup_.limits.prepare_batch : config().max_batch;
      stages_[stage] = spawn_stage(system(), environment(),
                                   {stage, std::max(1, limit), setup_.device, handle()});
      monitor(stages_[stage]);
    }
  }

  void on_down(const caf::down_msg& down) { quit(down.reason); }

  void on_exit() override {
    seats_.clear();
    stages_.clear();
    setup_ = {};
  }

  void on(StartSegment& start) {
    seats_[start.claim.segment].request = start.request;
    preprocess({start.claim, std::make_shared<SequenceBox>(setup_.model)},
               std::move(start.payload));
  }

  void on(Withdraw& withdraw) {
    auto next = seats_.lower_bound({withdraw.id, 0});
    while (next != seats_.end() && next->first.request == withdraw.id) {
      Seat& seat = (next++)->second;
      seat.request = nullptr;
      if (!seat.waiting) continue;
      const Member member = *seat.waiting;
      waiting_.erase(member.claim);
      remove(member);
    }
    for (const auto& [need, stage] : stages_) send(stage, withdraw);
    pass_on();
  }

  void on(Preprocessed& done) {
    auto& [member, progress] = done.result;
    seats_.at(member.claim.segment).cache_bytes = done.cache_bytes;
    if (done.cache_bytes > setup_.limits.cache_bytes) {
      progress.error =
          Error(ErrorCode::invalid_input, "a segment needs " + std::to_string(done.cache_bytes) +
                                              " bytes of cache, and the model has " +
                                              std::to_string(setup_.limits.cache_bytes));
    }
    route(member, progress);
    pass_on();
  }

  void on(TurnReport& report) {
    for (auto& [member, progress] : report.staying) tell_request(member, progress);
    for (auto& [member, progress] : report.left) route(member, progress);
    pass_on();
    if (report.device_holder) send(setup_.device, Yield{report.device_holder});
  }

 private:
  struct Seat {
    RequestActor request;  // Null once it is withdrawn.
    std::size_t cache_bytes = 0;
    bool reserved = false;
    std::optional<Member> waiting;     // While it waits for its reservation,
    Need first_stage = Need::prepare;  // and where it goes then.
  };

  void preprocess(Member member, Payload payload = {}) {
    run_on(*environment()->workers,
           [member = std::move(member), payload = std::move(payload)]() mutable {
             Preprocessed done{{member, {}}, 0};
             auto error = error_from([&] {
               auto& sequence = member.box->sequence;
               if (!sequence) sequence = member.box->model->open(std::move(payload));
               done.result.progress = sequence->preprocess();
               done.cache_bytes = sequence->cache_bytes();
             });
             if (error) done.result.progress.error = error;
             return done;
           });
  }

  void tell_request(const Member& member, Progress& progress) {
    const RequestActor& request = seats_.at(member.claim.segment).request;
    if (!request) return;
    if (progress.error) return send(request, End{{progress.error}});
    const bool ended = progress.next == Need::nothing;
    if (!ended && progress.outputs.empty()) return;
    send(request, SegmentProgress{member.claim.segment.index, std::move(progress.outputs), ended,
                                  member.device_time});
  }

  void route(Member& member, Progress& progress) {
    tell_request(member, progress);
    Seat& seat = seats_.at(member.claim.segment);
    if (!seat.request || progress.error || progress.next == Need::nothing) return remove(member);
    if (progress.next == Need::preprocess) {
      release(seat);
      return preprocess(std::move(member));
    }
    if (seat.reserved) return bound_for_[progress.next].push_back(std::move(member));
    waiting_.push(member.claim);
    seat.first_stage = progress.next;
    seat.waiting = std::move(member);
  }

  void release(Seat& seat) {
    if (!std::exchange(seat.reserved, false)) return;
    reserved_bytes_ -= seat.cache_bytes;
    --reserved_places_;
  }

  void remove(const Member& member) {
    // Messages may hold the box a while longer, but its cache must be free before it is lent again.
    member.box->sequence.reset();
    release(seats_.at(member.claim.segment));
    seats_.erase(member.claim.segment);
  }

  /// Nobody passes the first in line, or small members could starve a large one.
  void reserve_in_order() {
    while (!waiting_.empty() && reserved_places_ < config().max_batch) {
      const Claim claim = waiting_.first(now());
      Seat& seat = seats_.at(claim.segment);
      if (!seat.waiting || reserved_bytes_ + seat.cache_bytes > setup_.limits.cache_bytes) return;
      waiting_.erase(claim);
      seat.reserved = true;
      reserved_bytes_ += seat.cache_bytes;
      ++reserved_places_;
      bound_for_[seat.first_stage].push_back(std::move(*seat.waiting));
      seat.waiting.reset();
    }
  }

  void pass_on() {
    reserve_in_order();
    for (auto& [need, members] : std::exchange(bound_for_, {})) {
      send(stages_.at(need), Enqueue{std::move(members)});
    }
  }

  SessionSetup setup_;
  std::map<Need, StageActor> stages_;
  std::map<SegmentId, Seat> seats_;
  ClaimQueue waiting_;
  std::map<Need, std::vector<Member>> bound_for_;  // Sent together, so that they stay a batch.
  std::size_t reserved_bytes_ = 0;
  int reserved_places_ = 0;
};

}  // namespace

SessionActor spawn_session(caf::actor_system& system, SharedEnvironment environment,
                           SessionSetup setup) {
  return system.spawn<Session>(std::move(environment), std::move(setup));
}

}  // namespace troupe::actors
