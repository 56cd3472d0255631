#pragma once

#include <span>
#include <vector>

namespace troupe::audio {

/// Brings a live stream to 16 kHz without shifting it in time, and holds back at most 4 ms. The
/// `Resampler`, which is soxr, cannot serve here: it holds back over 100 ms of a telephone call,
/// and takes no more input after a flush, which each commit needs.
class LiveResampler {
 public:
  /// Throws `Error` unless the rate is a usual one. 16 kHz is copied exactly.
  explicit LiveResampler(int input_rate);

  /// Appends the samples that are ready. They do not depend on how the input is split.
  void push(std::span<const float> input, std::vector<float>& output);
  /// Appends those that were held back, as if silence followed. More may be pushed afterwards.
  void flush(std::vector<float>& output);

 private:
  void emit(std::vector<float>& output);

  int phases_;  // Output samples for every `stride_` of the input.
  int stride_;
  int reach_;                // Input samples on each side of an output.
  std::vector<float> taps_;  // For each phase, twice the reach.
  std::vector<float> held_;  // From the first neighbour of the next output.
  int phase_ = 0;
};

}  // namespace troupe::audio
