#pragma once

#include "audio/mel_filters.hpp"

namespace troupe::audio {

/// A log-mel spectrogram as NeMo's models take it: the sound is pre-emphasised, and each bin has a
/// mean of 0 and a deviation of 1 over the whole. Any thread may use it.
class StandardisedMel {
 public:
  struct Settings {
    int bins = 0;
    int hop = mel_hop;
    int window = 400;
    int transform_size = 512;
    float preemphasis = 0.97F;
  };

  explicit StandardisedMel(const Settings& settings);

  /// A row for each whole hop of `samples` x `gain`, of which there are at least two.
  std::vector<float> compute(std::span<const float> samples, float gain) const;

 private:
  Settings settings_;
  MelFilters filters_;
  std::vector<float> window_;
};

}  // namespace troupe::audio
