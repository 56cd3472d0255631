#pragma once

#include "models/parakeet/conformer.hpp"
#include "models/parakeet/subsampling.hpp"

namespace troupe::parakeet {

/// One piece of sound on its way through the encoder.
struct Encoding {
  std::vector<float> mel;  ///< For at least one frame, and at most the shape's `most_frames`.
  compute::Tensor frames;  ///< When it is finished, they have the decoder's width.
  int steps_done = 0;
};

/// FastConformer. It runs a block at a time, so that a turn on the device is short.
class Encoder {
 public:
  Encoder(const layers::Loader& loader, const Shape& shape);

  /// The subsampling, and then each block.
  int steps() const { return 1 + static_cast<int>(blocks_.size()); }
  /// Takes each up to `most_steps` further. Those that are at the same step run together.
  void advance(std::span<Encoding* const> encodings, int most_steps) const;
  bool finished(const Encoding& encoding) const { return encoding.steps_done == steps(); }

 private:
  void run_block(int index, std::span<Encoding* const> batch) const;

  compute::Backend& backend_;
  Subsampling subsampling_;
  std::vector<ConformerBlock> blocks_;
  compute::Weights projection_;
};

}  // namespace troupe::parakeet
