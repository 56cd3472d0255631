#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/parameters.hpp"

// Finds damage in weights, whatever file they came from.
namespace troupe::speech {

/// What one quick pass over some weights shows.
struct WeightScan {
  bool all_finite = true;
  /// They are all zeros, or have a long run of them. Only then is `unwritten_part` worth a call.
  bool has_zero_run = false;
};

WeightScan scan_weights(std::span<const float> values);

/// Says which part of a tensor was never written, if any: a download that reserves its space first
/// leaves zeros. Trained models have zeros too, but as biases, as whole rows (unused tokens, pruned
/// heads) or scattered among other values, and those pass. It reads all of the tensor.
std::optional<std::string> unwritten_part(const std::string& name,
                                          const std::vector<std::int64_t>& shape,
                                          const models::TensorReader& read);

}  // namespace troupe::speech
