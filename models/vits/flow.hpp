#pragma once

#include "models/vits/excerpts.hpp"
#include "models/vits/layers.hpp"

namespace troupe::vits {

/// Coupling layers, run backwards: they turn a sample of the prior into the vocoder's input.
class Flow {
 public:
  Flow(const Loader& loader, int width);

  /// The margin that `run` needs.
  int reach() const { return reach_; }
  /// The result's rows are those of `sample`.
  compute::Tensor run(compute::Backend& backend, compute::Tensor sample,
                      const Excerpts& frames) const;

 private:
  struct Layer {
    Convolution gated;
    SpeakerBias speaker_bias;
    std::optional<Convolution> residual;  // The last layer has none.
    Convolution skip;
  };

  /// Subtracts a function of one half of the channels from the other half.
  struct Coupling {
    Coupling(const Loader& loader, const std::string& name, int width, bool is_flipped);

    Convolution first;
    std::vector<Layer> layers;
    Convolution last;
  };

  std::vector<Coupling> couplings_;
  int reach_ = 0;
};

}  // namespace troupe::vits
