#pragma once

#include "models/layers/loader.hpp"

namespace troupe::campplus {

/// CAM++ after its front end: densely connected time-delay layers, each with a context-aware mask,
/// and then the statistics of a whole clip, projected to an embedding.
class DenseTdnn {
 public:
  explicit DenseTdnn(const layers::Loader& loader);

  /// A clip is given as the front end's results, in order. The embeddings are not normalised.
  std::vector<std::vector<float>> embed(
      std::span<const std::span<const compute::Tensor>> clips) const;

 private:
  /// Batch normalisation, ReLU and a product.
  struct Projection {
    compute::Rectifier rectifier;
    compute::Weights weights;
  };
  struct Layer {
    Projection bottleneck;
    layers::Convolution local;
    compute::Weights mask_hidden;
    compute::Weights mask;
  };
  struct Block {
    std::vector<Layer> layers;
    Projection transition;
  };
  struct Batch;

  static Projection load_projection(const layers::Loader& loader, const std::string& norm,
                                    const layers::Kernel& kernel);
  static Layer load_layer(const layers::Loader& loader, const std::string& name, int inputs,
                          int dilation);
  void grow(compute::Tensor& rows, const Layer& layer, const Batch& batch) const;

  compute::Backend& backend_;
  compute::Weights first_layer_;
  std::vector<Block> blocks_;
  layers::Convolution embedding_;
};

}  // namespace troupe::campplus
