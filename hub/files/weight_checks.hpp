#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hub/files/tensor_map.hpp"
#include "hub/files/tensor_reader.hpp"

// Finds damage in weights, whatever file they came from.
namespace troupe::hub {

/// The bits of a float32 that are all set if it is not finite.
inline constexpr std::uint32_t float_exponent = 0x7F800000;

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
                                          const TensorReader& read);

/// For a file that was read whole: says what is wrong with its tensors, if anything.
std::optional<std::string> fault_in(const TensorMap& tensors);

}  // namespace troupe::hub
