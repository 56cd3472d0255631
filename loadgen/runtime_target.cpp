#include <condition_variable>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "base/error_names.hpp"
#include "loadgen/target.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::load {
namespace {

/// Lets the runtime's threads wake the harness. It is shared, since they may ring after the run.
struct Bell {
  void ring(std::uint64_t id) {
    const std::scoped_lock lock(mutex);
    readable.push_back(id);
    rung.notify_one();
  }

  std::mutex mutex;
  std::condition_variable rung;
  std::vector<std::uint64_t> readable;
};

/// By the names that the server uses.
Figures stages_of(const Profile& profile) {
  const double waits = profile.engine_policy_wait_ms +
                       profile.engine_prepare_queue_admission_wait_ms +
                       profile.engine_gpu_prepare_queue_wait_ms + profile.engine_dispatch_wait_ms +
                       profile.queue_wait_ms + profile.finalize_wait_ms;
  return {{"queue", waits},
          {"prepare", profile.prepare_wall_ms},
          {"prefill", profile.prefill_ms},
          {"decode", profile.decode_ms},
          {"finalize", profile.synth_ms},
          {"run", profile.run_ms},
          {"total", profile.request_total_ms}};
}

Request request_to_speak(const Clip& clip) {
  return {.kind = synthesis_kind, .payload = Synthesis{clip.text, {.format = SoundFormat::pcm}}};
}

class RuntimeTarget final : public Target {
 public:
  explicit RuntimeTarget(const Embedded& embedded) : embedded_(embedded) {}

  std::string name() const override { return embedded_.name; }

  void start(const Call& call) override {
    const Traffic& traffic = *call.traffic;
    if (traffic.live && !embedded_.make_stream)
      throw Error(ErrorCode::invalid_input, "this target takes no live streams");
    Stream stream = traffic.live ? embedded_.make_stream(call.language()) : Stream();
    Request request = std::exchange(stream.request, {});
    if (!traffic.live)
      request = traffic.speak ? request_to_speak(*call.clip)
                              : embedded_.make_request(*call.clip, call.language());
    if (!traffic.model.empty()) request.model = traffic.model;
    request.priority = traffic.priority;
    request.stream = traffic.stream || traffic.speak || traffic.live;
    if (traffic.deadline)
      request.timeout = std::chrono::duration_cast<std::chrono::nanoseconds>(*traffic.deadline);
    try {
      const auto ring = [bell = bell_, id = call.id] { bell->ring(id); };
      live_.emplace(call.id, Live{embedded_.runtime->submit(std::move(request), ring), {call.id}});
      if (traffic.live)
        talking_.emplace(call.id, Talker{std::move(stream), {*call.clip, Clock::now()}});
    } catch (const Error& error) {
      Outcome refusal{.id = call.id, .ended = Clock::now(), .retry_after = rest_after_refusal};
      refusal.fail(base::name_of(error.code()), error.what());
      if (error.code() != ErrorCode::overloaded)
        refusal.fatal_if_first = std::string("the runtime refused the request: ") + error.what();
      ended_.push_back(std::move(refusal));
    }
  }

  void cancel(std::uint64_t id) override {
    Live& live = live_.at(id);
    live.was_cancelled = true;
    live.handle.cancel();
  }

  void drop(std::uint64_t id) override { live_.erase(id); }

  void wait(TimePoint until) override {
    for (const auto& [id, talker] : talking_) until = std::min(until, talker.pacer.next_due());
    std::unique_lock lock(bell_->mutex);
    bell_->rung.wait_until(lock, until, [&] { return !bell_->readable.empty(); });
  }

  std::vector<Outcome> collect() override {
    for (auto next = talking_.begin(); next != talking_.end();)
      next = talk(next->first, next->second) ? std::next(next) : talking_.erase(next);
    std::unique_lock lock(bell_->mutex);
    const std::vector<std::uint64_t> readable = std::exchange(bell_->readable, {});
    lock.unlock();
    for (const std::uint64_t id : readable) {
      const auto live = live_.find(id);
      if (live == live_.end() || !read_to_ending(live->second)) continue;
      ended_.push_back(std::move(live->second.outcome));
      live_.erase(live);
    }
    return std::exchange(ended_, {});
  }

 private:
  struct Live {
    Handle handle;
    Outcome outcome;
    bool was_cancelled = false;
  };

  struct Talker {
    Stream stream;
    Pacer pacer;
  };

  /// Returns whether it has more to say.
  bool talk(std::uint64_t id, Talker& talker) {
    const auto live = live_.find(id);
    if (live == live_.end()) return false;
    const std::string_view sound = talker.pacer.take(Clock::now());
    if (!sound.empty() && !talker.stream.push(sound)) {
      Outcome& outcome = ended_.emplace_back(Outcome{.id = id, .ended = Clock::now()});
      outcome.fail("overloaded", "the stream had no room for its sound");
      live_.erase(live);
      return false;
    }
    if (!talker.pacer.is_done()) return true;
    live->second.outcome.committed = talker.pacer.next_due();
    talker.stream.close();
    return false;
  }

  /// Returns false if the ending has not come yet.
  bool read_to_ending(Live& live) const {
    for (auto chunk = live.handle.try_next(); chunk; chunk = live.handle.try_next()) {
      if (const auto* ending = std::get_if<Ending>(&*chunk)) {
        take_ending(*ending, live);
        return true;
      }
      take_data(std::get<Data>(*chunk).payload, live.outcome);
    }
    return false;
  }

  void take_data(const Payload& data, Outcome& outcome) const {
    if (const auto* sound = std::any_cast<Sound>(&data))
      return outcome.take_sound(seconds_of_pcm(sound->bytes.size()), Clock::now());
    if (embedded_.text_of) {
      const std::string text = embedded_.text_of(data);
      if (text.empty()) return;
      outcome.text = std::move(outcome.text).value_or("") + text;
    }
    if (!outcome.first_text) outcome.first_text = Clock::now();
  }

  void take_ending(const Ending& ending, Live& live) const {
    Outcome& outcome = live.outcome;
    outcome.ended = Clock::now();
    if (ending.error) {
      outcome.fail(base::name_of(ending.error->code()), ending.error->what());
    } else if (ending.cancelled && live.was_cancelled) {
      outcome.result = Outcome::Result::cancelled;
    } else if (ending.cancelled) {
      outcome.fail("cancelled", "it was cancelled, but not by its client");
    } else {
      outcome.stage_ms = stages_of(ending.profile);
      if (embedded_.text_of && !outcome.text && !outcome.player) outcome.text = "";
    }
  }

  const Embedded& embedded_;
  std::shared_ptr<Bell> bell_ = std::make_shared<Bell>();
  std::unordered_map<std::uint64_t, Live> live_;
  std::unordered_map<std::uint64_t, Talker> talking_;
  std::vector<Outcome> ended_;
};

}  // namespace

std::unique_ptr<Target> make_target(const Embedded& embedded) {
  if (!embedded.runtime || !embedded.make_request)
    throw Error(ErrorCode::invalid_input, "an embedded target needs a runtime and make_request");
  return std::make_unique<RuntimeTarget>(embedded);
}

}  // namespace troupe::load
