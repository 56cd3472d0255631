#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace troupe::hub {

/// Reads a tensor's values, from `first` on. May be called from several threads.
using TensorReader = std::function<void(std::size_t first, std::span<float> values)>;

}  // namespace troupe::hub
