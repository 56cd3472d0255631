#pragma once

#include "models/layers/loader.hpp"

namespace troupe::pyannote {

inline constexpr int window_samples = 160'000;
inline constexpr int window_frames = 589;
/// Of every leaky ReLU.
inline constexpr float leak = 0.01F;

/// Turns a window's sound into frames: band-pass filters and two more convolutions, each followed
/// by the highest of every three results, an instance norm and a leaky ReLU.
class SincNet {
 public:
  static constexpr int outputs = 60;

  explicit SincNet(const layers::Loader& loader);

  /// The part that needs no device, on any thread: it standardises a window, and lays it out in
  /// rows. Silence is added to fewer samples than a window has.
  std::vector<float> input_for(std::vector<float> samples) const;
  /// `window_frames` rows, for a result of `input_for`.
  compute::Tensor apply(std::span<const float> input) const;

 private:
  struct Stage {
    layers::Convolution convolution;
    compute::Norm norm;
  };

  compute::Tensor pool_and_normalize(const compute::Tensor& rows, int margin,
                                     compute::Statistic statistic, const compute::Norm& norm) const;

  compute::Backend& backend_;
  float sound_gain_;
  float sound_bias_;
  Stage bands_;
  std::vector<Stage> later_stages_;
};

}  // namespace troupe::pyannote
