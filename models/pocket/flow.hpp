#pragma once

#include "models/layers/loader.hpp"
#include "models/pocket/shape.hpp"

namespace troupe::pocket {

/// The small network that turns noise into a latent in one step, as the backbone's output directs.
class Flow {
 public:
  Flow(const layers::Loader& loader, const FlowShape& shape, int condition_width, int latent);

  /// Each has a row for each member. `noise` may be overwritten.
  compute::Tensor latents(const compute::Tensor& conditions, compute::Tensor noise) const;

 private:
  /// Layer normalisation whose gain and bias depend on the condition.
  struct AdaptiveNorm {
    compute::Norm norm;
    compute::Weights shift;
    compute::Weights gain;
  };
  struct Block {
    AdaptiveNorm norm;
    compute::Weights first;
    compute::Weights second;
    compute::Weights gate;
  };

  compute::Tensor normalize(const compute::Tensor& hidden, const AdaptiveNorm& norm,
                            const compute::Tensor& condition) const;

  compute::Backend& backend_;
  bool adds_to_noise_;
  compute::Weights condition_;
  compute::Weights input_;
  std::vector<Block> blocks_;
  AdaptiveNorm last_norm_;
  compute::Weights output_;
};

}  // namespace troupe::pocket
