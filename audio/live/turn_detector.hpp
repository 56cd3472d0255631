#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "audio/cutter.hpp"
#include "audio/live/voice_detector.hpp"
#include "troupe/live.hpp"

namespace troupe::audio {

/// What a speech detector makes of some samples of a stream.
struct SpeechFrame {
  std::int64_t start;
  std::int64_t end;
  float probability;
};

/// Each turn is `started`, `cut` any number of times, and `stopped`. Turns do not overlap.
struct TurnEvent {
  enum class Kind {
    started,
    /// In place of `started`, for sound that may be a short word or a noise. `confirmed` follows if
    /// it becomes clear that it is speech.
    started_in_doubt,
    confirmed,
    cut,
    stopped,
  };

  Kind kind;
  /// The turn's sound since its last event. A start has none, and neither has `confirmed`.
  Piece piece;

  std::int64_t end() const { return piece.start + std::ssize(piece.samples); }
};

/// Finds a speaker's turns in a stream at 16 kHz. Its events do not depend on how the stream is
/// split, and it holds at most one piece of sound.
class TurnDetector {
 public:
  /// Throws an `Error` that names a wrong setting.
  explicit TurnDetector(TurnSettings settings = {}) { configure(settings); }

  /// From now on; an open turn stays open. Throws as the constructor does, and changes nothing.
  void configure(TurnSettings settings);

  /// Goes by loudness.
  [[nodiscard]] std::vector<TurnEvent> push(std::span<const float> samples);
  /// Goes by a detector's frames, which are those that end within these samples. A stream may
  /// change to this way, but not back.
  [[nodiscard]] std::vector<TurnEvent> push(std::span<const float> samples,
                                            std::span<const SpeechFrame> frames);
  /// Stops the turn at the last sample, as at the end of the stream. A sound that has only just
  /// begun is taken for a turn. More may be pushed afterwards.
  [[nodiscard]] std::vector<TurnEvent> commit();
  /// Drops the sound that is held. An open turn ends with no event.
  void clear();

  bool in_turn() const { return in_turn_; }
  bool is_in_doubt() const { return in_turn_ && is_in_doubt_; }
  /// In a turn, its sound since its last event, for partial text. It lasts until the next change.
  const Piece& open_piece() const { return held_; }
  /// How many samples have been pushed.
  std::int64_t position() const { return held_.start + std::ssize(held_.samples); }
  /// Where the latest voice began, after a pause.
  std::int64_t onset() const { return onset_; }
  /// Where a voice was last heard, also if turns do not follow it.
  std::int64_t voice_end() const { return voice_end_; }

 private:
  using Events = std::vector<TurnEvent>;

  void hold(std::span<const float> samples, Events& events);
  void limit_held(int frame_samples, Events& events);
  void follow(VoiceDetector::Verdict verdict, Events& events);
  void follow(const SpeechFrame& frame, Events& events);
  void note_voice(std::int64_t start, std::int64_t end);
  void start_with_voice(Events& events);
  void stop_if_silent(std::int64_t now, Events& events);
  void start(std::int64_t at, Events& events);
  void stop(std::int64_t at, Events& events);
  void drop_before(std::int64_t sample);

  TurnSettings settings_;
  VoiceDetector voice_;
  bool goes_by_loudness_ = true;
  std::vector<float> frame_;  // Collects samples until they make a whole frame.
  Piece held_;
  bool in_turn_ = false;
  std::int64_t voice_samples_ = 0;  // Length of the unbroken voice up to the latest verdict.
  std::int64_t clear_samples_ = 0;
  float evidence_ = 0;  // That the latest frames are speech, as a sum of log odds.
  bool is_in_doubt_ = false;
  std::int64_t onset_ = 0;  // Start of the faint words that may lead to a turn.
  std::int64_t voice_end_ = 0;
};

}  // namespace troupe::audio
