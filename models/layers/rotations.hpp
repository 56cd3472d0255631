#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "compute/backend.hpp"

namespace troupe::layers {

/// What `Backend::rotate` takes for rows at these positions. The angles are worked out in double
/// precision, so that positions can go on growing for ever.
inline compute::Tensor rotations_at(compute::Backend& backend,
                                    std::span<const std::int64_t> positions, int head_size,
                                    double longest_period) {
  const std::size_t half = head_size / 2;
  std::vector<float> rotations(positions.size() * 2 * half);
  for (std::size_t i = 0; i < half; ++i) {
    const double rate =
        std::pow(longest_period, -static_cast<double>(i) / static_cast<double>(half));
    for (std::size_t row = 0; row < positions.size(); ++row) {
      const double angle = rate * static_cast<double>(positions[row]);
      rotations[2 * half * row + i] = static_cast<float>(std::cos(angle));
      rotations[2 * half * row + half + i] = static_cast<float>(std::sin(angle));
    }
  }
  return backend.upload(rotations, head_size);
}

}  // namespace troupe::layers
