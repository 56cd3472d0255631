#pragma once

#include <cstddef>

namespace troupe::whisper {

struct StackShape {
  int layers = 0;
  int heads = 0;
  int feed_forward = 0;
  int positions = 0;
};

/// Every size of a Whisper network.
struct Shape {
  int mel_bins = 0;
  int width = 0;
  int vocabulary = 0;
  StackShape encoder;
  StackShape decoder;

  /// Counts only the matrices, which hold nearly all parameters.
  std::size_t parameters() const {
    const std::size_t columns = width;
    return columns * (3 * (mel_bins + columns) + vocabulary +
                      encoder.layers * (4 * columns + 2 * encoder.feed_forward) +
                      decoder.layers * (8 * columns + 2 * decoder.feed_forward));
  }
};

}  // namespace troupe::whisper
