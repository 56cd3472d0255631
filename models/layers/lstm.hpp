#pragma once

#include "models/layers/loader.hpp"

namespace troupe::layers {

/// One layer of PyTorch's LSTM, in one direction.
class Lstm {
 public:
  /// A row for each sequence. Both start as zeros.
  struct State {
    compute::Tensor hidden;
    compute::Tensor cells;
  };

  /// Its tensors are named as in `module` + ".weight_ih_" + `layer`, where `layer` is such as "l0".
  Lstm(const Loader& loader, const std::string& module, const std::string& layer, int inputs,
       int width);

  /// Takes one row of input for each sequence. The layer's output is the new `state.hidden`.
  void step(compute::Backend& backend, const compute::Tensor& input, State& state) const;

 private:
  compute::Weights from_input_;
  compute::Weights from_hidden_;
};

/// One layer of PyTorch's bidirectional LSTM, over whole sequences.
class TwoWayLstm {
 public:
  /// Its tensors are named as `Lstm`'s are, and the backward ones end in "_reverse".
  TwoWayLstm(const Loader& loader, const std::string& module, const std::string& layer, int inputs,
             int width);

  compute::Tensor apply(compute::Backend& backend, const compute::Tensor& input,
                        const compute::Runs& runs) const;

 private:
  compute::Weights from_input_;  // For both directions.
  std::array<compute::Weights, 2> from_hidden_;
};

}  // namespace troupe::layers
