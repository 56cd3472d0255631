#pragma once

#include <cstddef>

#include "compute/tensor.hpp"

// A tensor on the CPU is float32, row by row. Each row is filled up with zeros to whole vectors of
// the widest kind, so that no kernel needs a scalar tail.
namespace troupe::cpu {

inline constexpr int widest_vector = 16;

constexpr int divide_up(int count, int size) { return (count + size - 1) / size; }
constexpr int round_up(int count, int size) { return divide_up(count, size) * size; }
constexpr int stride_of(int columns) { return round_up(columns, widest_vector); }

inline float* row_of(const compute::Tensor& tensor, std::ptrdiff_t row) {
  return static_cast<float*>(tensor.memory.get()) + row * stride_of(tensor.columns);
}

}  // namespace troupe::cpu
