#pragma once

#include <optional>

namespace troupe::audio {

/// Keeps decoded sound at the times at which a player plays it. All values are seconds.
class Timeline {
 public:
  /// Timestamps are rounded, and recorders jitter, by less than this.
  static constexpr double tolerance = 0.1;
  /// A longer jump is taken for a clock that was set, not for a pause.
  static constexpr double max_gap = 600;
  /// Bounds the work that a small file can cause.
  static constexpr double max_total_silence = 6 * 3600;

  /// `silence` is how much was inserted into the joined files before this one.
  explicit Timeline(double silence = 0) : silence_(silence) {}

  /// Sound that starts after `timestamp` gets silence before it. Ignored once a frame is placed.
  void start_at(double timestamp);
  /// Takes the next frame, and returns how much silence belongs before it.
  double place(std::optional<double> timestamp, double length);

  /// The frames and silences so far.
  double length() const { return length_; }
  /// Where the last frame ends by the container's clock, which need not start at zero.
  double end_timestamp() const { return origin_.value_or(0) + length_; }
  double silence() const { return silence_; }
  bool closed_a_gap() const { return closed_a_gap_; }

 private:
  std::optional<double> origin_;
  double length_ = 0;
  double silence_ = 0;
  bool closed_a_gap_ = false;
};

}  // namespace troupe::audio
