#pragma once

#include <cstdint>

namespace troupe::audio {

/// Samples from one token of a lock-step model to the next: 80 ms.
inline constexpr int token_period = 1280;
/// How far a window reaches past the end of its period.
inline constexpr int window_look_ahead = 40;

/// The samples from `begin` up to `end`, in a stream of any length.
struct SampleRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t length() const { return end - begin; }
  bool operator==(const SampleRange& other) const = default;
};

/// Which samples a lock-step model hears for each token. Its timeline is silence, the source, and
/// silence again. Window 0 covers the prompt, and each later one a period.
struct WindowPlan {
  int periods_before = 0;          ///< Of silence.
  int prompt_length = 1;           ///< In tokens, each of which takes a period.
  int look_back = 0;               ///< Samples before a later window's period.
  int periods_after = 0;           ///< Of silence.
  bool fills_last_period = false;  ///< Whether silence first pads the source to a whole period.

  // These throw `Error` for a number below 0, or beyond centuries of sound.

  SampleRange timeline_range(std::int64_t window) const;
  /// The part of `timeline_range` after the leading silence, counted from the source's start.
  SampleRange source_range(std::int64_t window) const;
  /// How many windows are complete on the timeline of a source that has ended.
  std::int64_t window_count(std::int64_t source_samples) const;
};

}  // namespace troupe::audio
