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

/// Prefetches into the L2 cache, which can have twice as many reads in flight as the L1.
inline void fetch(const void* address) { __builtin_prefetch(address, 0, 2); }

inline void fetch(const void* start, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += 64) fetch(static_cast<const std::byte*>(start) + at);
}

inline float* row_of(const compute::Tensor& tensor, std::ptrdiff_t row) {
  return static_cast<float*>(tensor.memory.get()) + row * stride_of(tensor.columns);
}

}  // namespace troupe::cpu
