#pragma once

#include "models/layers/loader.hpp"
#include "models/parakeet/shape.hpp"

namespace troupe::parakeet {

/// Turns mel frames into the encoder's longer frames, by strided convolutions over time and
/// frequency.
class Subsampling {
 public:
  Subsampling(const layers::Loader& loader, const SubsamplingShape& shape, int width);

  compute::Tensor apply(std::span<const float> mel) const;

 private:
  /// A depthwise convolution and then a pointwise one.
  struct Stage {
    compute::Tensor filter;
    compute::Weights mix;
  };

  /// A row for each frame, with the channels of each frequency in turn.
  compute::Tensor convolve(std::span<const float> mel) const;

  compute::Backend& backend_;
  SubsamplingShape shape_;
  compute::Tensor first_filter_;
  std::vector<Stage> later_stages_;
  compute::Weights projection_;
};

}  // namespace troupe::parakeet
