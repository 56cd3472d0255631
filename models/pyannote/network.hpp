#pragma once

#include "models/layers/lstm.hpp"
#include "models/pyannote/sincnet.hpp"

namespace troupe::pyannote {

/// Nobody, each of three speakers, and each pair of them.
inline constexpr int classes = 7;

/// pyannote's segmentation network, PyanNet: a SincNet, two-way LSTMs and a classifier.
class Network {
 public:
  explicit Network(const layers::Loader& loader);

  const SincNet& sincnet() const { return sincnet_; }
  /// For each result of `SincNet::input_for`, the classes' log-probabilities in each frame.
  std::vector<std::vector<float>> classify(std::span<const std::span<const float>> windows) const;

 private:
  compute::Backend& backend_;
  SincNet sincnet_;
  std::vector<layers::TwoWayLstm> lstms_;
  std::vector<layers::Convolution> classifier_;
};

}  // namespace troupe::pyannote
