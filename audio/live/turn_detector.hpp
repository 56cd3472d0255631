#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "audio/cutter.hpp"
#include "audio/live/voice_detector.hpp"
#include "troupe/live.hpp"

namespace troupe::audio {

/// Each turn is `started`, `cut` any number of times, and `stopped`. Turns do not overlap.
struct TurnEvent {
  enum class Kind { started, cut, stopped };

  Kind kind;
  /// The turn's sound since its last event. For `started` it is empty, at the turn's start.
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

  [[nodiscard]] std::vector<TurnEvent> push(std::span<const float> samples);
  /// Stops the turn at the last sample, as at the end of the stream. A sound that has only just
  /// begun is taken for a turn. More may be pushed afterwards.
  [[nodiscard]] std::vector<TurnEvent> commit();
  /// Drops the sound that is held. An open turn ends with no event.
  void clear();

  bool in_turn() const { return in_turn_; }
  /// In a turn, its sound since its last event, for partial text. It lasts until the next change.
  const Piece& open_piece() const { return held_; }
  /// How many samples have been pushed.
  std::int64_t position() const { return held_.start + std::ssize(held_.samples); }
  /// Where a voice was last heard, also if turns do not follow it.
  std::int64_t voice_end() const { return voice_end_; }

 private:
  using Events = std::vector<TurnEvent>;

  void end_frame(Events& events);
  void follow(VoiceDetector::Verdict verdict, Events& events);
  void start(std::int64_t at, Events& events);
  void stop(std::int64_t at, Events& events);
  void drop_before(std::int64_t sample);

  TurnSettings settings_;
  VoiceDetector voice_;
  std::vector<float> frame_;  // Collects samples until they make a whole frame.
  Piece held_;
  bool in_turn_ = false;
  std::int64_t voice_samples_ = 0;  // Length of the unbroken voice up to the latest verdict.
  std::int64_t clear_samples_ = 0;
  std::int64_t onset_ = 0;  // Start of the faint words that may lead to a turn.
  std::int64_t voice_end_ = 0;
};

}  // namespace troupe::audio
