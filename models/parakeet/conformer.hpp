#pragma once

#include "models/layers/loader.hpp"
#include "models/layers/transformer.hpp"
#include "models/parakeet/shape.hpp"

namespace troupe::parakeet {

/// The sinusoids of every distance within `frames`, as a matrix with an output for each.
compute::Weights load_distances(const layers::Loader& loader, int frames, int width);

/// Attention and a convolution, between two half-weighted feed-forward layers.
class ConformerBlock {
 public:
  ConformerBlock(const layers::Loader& loader, const std::string& name, const ConformerShape& shape,
                 const compute::Weights& distances);

  /// It overwrites its input.
  compute::Tensor apply(compute::Backend& backend, compute::Tensor hidden,
                        const compute::Runs& runs) const;

 private:
  struct Attention {
    compute::Norm norm;
    compute::Weights query_key_value;
    compute::RelativePositions positions;
    compute::Weights output;
  };

  struct Convolution {
    compute::Norm norm;
    compute::Weights expand;
    compute::Tensor filter;  ///< With the batch normalisation that follows it.
    compute::Weights contract;
  };

  static Attention load_attention(const layers::Loader& loader, const std::string& name,
                                  const ConformerShape& shape, const compute::Weights& distances);
  static Convolution load_convolution(const layers::Loader& loader, const std::string& name,
                                      const ConformerShape& shape);

  layers::FeedForward first_feed_forward_;
  Attention attention_;
  Convolution convolution_;
  layers::FeedForward second_feed_forward_;
  compute::Norm norm_;
};

}  // namespace troupe::parakeet
