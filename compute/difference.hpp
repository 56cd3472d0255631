#pragma once

#include <optional>
#include <string>
#include <vector>

namespace troupe::compute {

/// What an operation gave on one backend.
struct OperationResult {
  std::string operation;
  std::vector<float> values;
  float tolerance = 0;  ///< The largest error allowed, as a share of the largest expected value.
};

/// A line that names the operation and its first wrong value, if it has one.
std::optional<std::string> difference(const OperationResult& got, const OperationResult& expected);

}  // namespace troupe::compute
