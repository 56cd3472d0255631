#pragma once

#include <cstddef>
#include <vector>

#include "compute/records.hpp"

namespace troupe::parakeet {

struct SubsamplingShape {
  int mel_bins = 0;
  int channels = 0;
  int taps = 0;    ///< In each direction.
  int stages = 0;  ///< Each halves both time and frequency.
  bool scales_output = false;

  /// Mel frames to one frame of the encoder.
  int factor() const { return 1 << stages; }
  int frames_for(int mel_frames) const { return compute::after_stride(mel_frames, factor()); }
};

struct ConformerShape {
  int layers = 0;
  int width = 0;
  int heads = 0;
  int feed_forward = 0;
  int taps = 0;
  bool has_linear_bias = false;
  bool has_convolution_bias = false;
};

struct DecoderShape {
  int layers = 0;
  int width = 0;
  int vocabulary = 0;  ///< With the blank.
  int blank = 0;
  std::vector<int> durations;  ///< In frames.
  int most_tokens_per_frame = 0;

  /// The joint network scores the tokens, and then the durations.
  int outputs() const { return vocabulary + static_cast<int>(durations.size()); }
};

struct Shape {
  SubsamplingShape subsampling;
  ConformerShape conformer;
  DecoderShape decoder;
  int most_frames = 0;  ///< In one piece of sound.

  /// Those in matrices, which are nearly all.
  std::size_t parameters() const {
    const std::size_t width = conformer.width;
    const std::size_t narrow = decoder.width;
    const std::size_t flattened =
        subsampling.channels * subsampling.mel_bins / subsampling.factor();
    return conformer.layers * width * (4 * conformer.feed_forward + 7 * width) +
           width * (flattened + narrow) +
           narrow * (2 * decoder.outputs() + (8 * decoder.layers + 1) * narrow);
  }

  /// The float32 values of all layers' keys for relative positions.
  std::size_t position_values() const {
    return std::size_t{2} * most_frames * conformer.width * conformer.layers;
  }
};

}  // namespace troupe::parakeet
