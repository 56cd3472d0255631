#include "compute/difference.hpp"

#include <algorithm>
#include <cmath>

namespace troupe::compute {

std::optional<std::string> difference(const OperationResult& got, const OperationResult& expected) {
  if (got.values.size() != expected.values.size()) return got.operation + " has the wrong size";
  float largest = 0;
  for (const float value : expected.values) largest = std::max(largest, std::abs(value));
  for (std::size_t i = 0; i < got.values.size(); ++i) {
    if (std::abs(got.values[i] - expected.values[i]) <= got.tolerance * largest) continue;
    return got.operation + " gave " + std::to_string(got.values[i]) + " where the reference gave " +
           std::to_string(expected.values[i]);
  }
  return std::nullopt;
}

}  // namespace troupe::compute
