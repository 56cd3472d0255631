#pragma once

#include "audio/mel_filters.hpp"

namespace troupe::audio {

/// Log-mel filter banks with Kaldi's usual settings and no dither, less each bin's mean over the
/// whole. Any thread may use it.
class KaldiBanks {
 public:
  static constexpr int frame_samples = 400;

  explicit KaldiBanks(int bins);

  /// A row for each whole frame, one every `mel_hop` samples.
  std::vector<float> compute(std::span<const float> samples) const;

 private:
  MelFilters filters_;
  std::vector<float> window_;
};

}  // namespace troupe::audio
