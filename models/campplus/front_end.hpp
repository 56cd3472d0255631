#pragma once

#include "models/layers/loader.hpp"

namespace troupe::campplus {

/// CAM++'s front-end convolution module: a small two-dimensional ResNet over filter banks, which
/// keeps their frames and shrinks their bins.
class FrontEnd {
 public:
  static constexpr int bins = 80;
  static constexpr int channels = 32;
  static constexpr int places = bins / 8;  ///< In a row of the result.

  /// Some frames of a clip. Their results are the same however the clip is divided.
  struct Stretch {
    std::span<const float> banks;  ///< Of the whole clip.
    int first_frame = 0;
    int frames = 0;
  };

  explicit FrontEnd(const layers::Loader& loader);

  /// For each stretch, a row for each frame.
  std::vector<compute::Tensor> apply(std::span<const Stretch> stretches) const;

 private:
  struct ResidualBlock {
    compute::Filter first;
    compute::Filter second;
    std::optional<compute::Filter> shortcut;  ///< For a block that halves the places.
  };

  compute::Tensor convolve(const compute::Tensor& grid, const compute::Filter& filter,
                           const compute::Runs& runs, int stride, compute::Convolution how) const;

  compute::Backend& backend_;
  compute::Tensor first_filter_;
  std::vector<ResidualBlock> blocks_;
  compute::Filter last_filter_;
};

}  // namespace troupe::campplus
