#pragma once

#include "troupe/load.hpp"

namespace troupe::load {

using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;

inline TimePoint after(TimePoint start, Seconds wait) {
  return start + std::chrono::duration_cast<Clock::duration>(wait);
}

/// For a client that was turned away and not told how long to wait, so that it does not spin.
inline constexpr Seconds rest_after_refusal{0.1};

/// One request to make. What it points to outlives the run.
struct Call {
  std::uint64_t id = 0;
  const Traffic* traffic = nullptr;
  const Clip* clip = nullptr;

  const std::string& language() const {
    return traffic->language ? *traffic->language : clip->language;
  }
};

/// The keys and values that the JSON of one reply or event may have.
inline constexpr std::size_t most_reply_values = 100'000;

/// Speech is asked for as OpenAI's pcm, whose length follows from its size.
inline Seconds seconds_of_pcm(std::size_t bytes) {
  return Seconds(static_cast<double>(bytes) / 48000);
}

/// Plays a reply. It starts with the first sound, and has no buffer beyond what has come.
struct Player {
  void take(Seconds sound, TimePoint now) {
    ran_dry = ran_dry || (heard > Seconds(0) && now > busy_until);
    busy_until = after(std::max(busy_until, now), sound);
    heard += sound;
  }

  Seconds heard{0};
  TimePoint busy_until;
  bool ran_dry = false;
};

/// Gives out a clip's sound in frames of 20 ms, each when a microphone would have it.
class Pacer {
 public:
  Pacer(const Clip& clip, TimePoint start) : sound_(*clip.pcm), start_(start) {}

  /// All that has come due since the last call.
  std::string_view take(TimePoint now) {
    const std::size_t from = taken_;
    while (!is_done() && next_due() <= now) taken_ = next_end();
    return sound_.substr(from, taken_ - from);
  }

  bool is_done() const { return taken_ == sound_.size(); }
  /// Once it is done, that is when the last frame was due.
  TimePoint next_due() const { return after(start_, seconds_of_pcm(next_end())); }

 private:
  std::size_t next_end() const { return std::min(sound_.size(), taken_ + 960); }

  std::string_view sound_;
  TimePoint start_;
  std::size_t taken_ = 0;
};

/// How a request went, as its client saw it.
struct Outcome {
  enum class Result { completed, failed, cancelled, hung_up };

  std::uint64_t id = 0;
  Result result = Result::completed;
  TimePoint ended;
  int endings = 1;

  std::optional<std::string> text;  ///< None if the target's data is not text.
  std::optional<TimePoint> first_text;
  Figures stage_ms;
  std::optional<TimePoint> committed;  ///< When the sound of a live one ended.
  std::optional<Player> player;        ///< If it was a request to speak.

  std::string error_kind, error;
  /// What to tell the user if this is the run's first answer, and shows that no request can work.
  std::string fatal_if_first;
  Seconds retry_after{0};  ///< How long a closed loop's client rests.

  void take_sound(Seconds sound, TimePoint now) {
    if (sound <= Seconds(0)) return;
    if (!first_text) first_text = now;
    (player ? *player : player.emplace()).take(sound, now);
  }

  void fail(std::string kind, std::string message) {
    result = Result::failed;
    error_kind = std::move(kind);
    error = std::move(message);
  }
};

/// What is put under load. One thread uses it, and only `wait` blocks.
class Target {
 public:
  virtual ~Target() = default;

  /// It is shown in reports, so it must hold no secret.
  virtual std::string name() const = 0;
  /// The most requests that may be under way at once.
  virtual int capacity() const { return Scenario::most_in_flight; }

  /// The call gets one outcome from `collect`, unless it is dropped first.
  virtual void start(const Call& call) = 0;
  /// Asks for an early ending.
  virtual void cancel(std::uint64_t id) = 0;
  /// Hangs up, without asking the target to cancel.
  virtual void drop(std::uint64_t id) = 0;
  /// Returns at that time, or once `collect` may have work to do.
  virtual void wait(TimePoint until) = 0;
  virtual std::vector<Outcome> collect() = 0;
};

/// Throws an `Error` if the URL or the key is malformed, or there is no room for so many clients.
std::unique_ptr<Target> make_target(const Server& server, int clients);
std::unique_ptr<Target> make_target(const Embedded& embedded);

}  // namespace troupe::load
