#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace troupe::hub {

struct HostTensor {
  std::vector<std::int64_t> shape;
  std::vector<float> values;  ///< As many as the shape says.
  // For a convolution's weights:
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
};

/// The tensors of a file that is read whole, by their names in PyTorch, such as "dec.ups.0.weight".
using TensorMap = std::map<std::string, HostTensor>;

}  // namespace troupe::hub
