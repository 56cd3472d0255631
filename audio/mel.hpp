#pragma once

#include <span>
#include <vector>

#include "audio/mel_filters.hpp"

namespace troupe::audio {

/// A log-mel spectrogram on Slaney's scale, with frames of 25 ms. Any thread may use it.
class MelSpectrogram {
 public:
  explicit MelSpectrogram(int bins);

  /// The spectrogram of `samples` x `gain`, padded with silence to `window_frames`: a row of bins
  /// for each frame that the sound reaches, and then one row that stands for all later frames.
  std::vector<float> compute(std::span<const float> samples, float gain, int window_frames) const;

  /// `count` rows of a stream, whose floor is fixed because its loudest value is not yet known. The
  /// first row is centred on the sample `first_centre`, and the last must lie within `samples`.
  /// Before the start, the sound is mirrored.
  std::vector<float> rows_from(std::span<const float> samples, int first_centre, int count) const;

 private:
  MelFilters filters_;
};

}  // namespace troupe::audio
