#pragma once

#include <utility>

#include "models/layers/loader.hpp"

// Only the backbone is ever quantised. Its makers have tried that, and nothing more.
namespace troupe::pocket {

inline compute::Weights exact_linear(const layers::Loader& loader, const layers::Projection& layer,
                                     int inputs) {
  return loader.exact().linear({layer}, inputs);
}

/// A matrix whose weights are `weight_at(output, input)`.
template <class WeightAt>
compute::Weights exact_matrix(const layers::Loader& loader, int outputs, int inputs,
                              const WeightAt& weight_at, std::vector<float> bias = {}) {
  const auto read = [&](int first_row, std::span<float> rows) {
    for (int at = 0; at < std::ssize(rows); ++at)
      rows[at] = weight_at(first_row + at / inputs, at % inputs);
  };
  return loader.exact().load({outputs, inputs, read, std::move(bias)});
}

}  // namespace troupe::pocket
