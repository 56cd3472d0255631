#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::hub {

/// Room for about 15,000 tensors. It bounds the reader's memory too.
inline constexpr std::size_t max_pickle_bytes = std::size_t{2} << 20;

/// Where a checkpoint keeps one tensor of float32. No number is negative.
struct PickledTensor {
  std::string storage;
  std::int64_t first_element = 0;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;  ///< As many as `shape` has.
};

/// Reads the pickle that `torch.save` writes for a state dict, and leaves out tensors of integers.
/// A pickle is a program, but none of it is run: the few instructions and names that a state dict
/// needs are taken as data. Anything else throws a `std::invalid_argument` that names it.
std::map<std::string, PickledTensor> read_pickled_state_dict(std::string_view pickle);

}  // namespace troupe::hub
