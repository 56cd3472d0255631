#pragma once

#include <cuda_fp16.h>

#include <cmath>
#include <cstring>

#include "gpu/kernels/launch.cuh"
#include "gpu/matrix.hpp"

// Reading and writing matrices of either format. All threads take the same branch, so it is free.
namespace troupe::gpu::kernels {

inline constexpr float minus_infinity = -INFINITY;

template <class Value>
struct alignas(16) Pack {
  Value values[pack_size];

  __device__ Value& operator[](int i) { return values[i]; }
  __device__ const Value& operator[](int i) const { return values[i]; }
};

// A pack moves as whole 16-byte words: left to itself, the compiler may move the values one by one.
// The words are copied as bytes, since reading values as another type would be undefined.
// nvcc keeps the words whole only if it is told of the alignment in just this way.
template <class Value>
inline constexpr int values_in_word = sizeof(uint4) / sizeof(Value);

template <class Value>
__device__ Pack<Value> pack_at(const Value* first) {
  const auto* bytes = static_cast<const char*>(__builtin_assume_aligned(first, sizeof(uint4)));
  Pack<Value> pack;
#pragma unroll
  for (int i = 0; i < pack_size; i += values_in_word<Value>) {
    uint4 word;
    memcpy(&word, bytes + i * sizeof(Value), sizeof word);
    memcpy(static_cast<void*>(&pack[i]), &word, sizeof word);
  }
  return pack;
}

template <class Value>
__device__ void put_pack(const Pack<Value>& pack, Value* first) {
  auto* bytes = static_cast<char*>(__builtin_assume_aligned(first, sizeof(uint4)));
#pragma unroll
  for (int i = 0; i < pack_size; i += values_in_word<Value>) {
    uint4 word;
    memcpy(&word, &pack[i], sizeof word);
    memcpy(bytes + i * sizeof(Value), &word, sizeof word);
  }
}

template <class To, class From>
__device__ Pack<To> convert(const Pack<From>& from) {
  Pack<To> to;
#pragma unroll
  for (int i = 0; i < pack_size; ++i) to[i] = static_cast<To>(from[i]);
  return to;
}

template <class Value>
__device__ Value* address(const Matrix& matrix, int row, int column) {
  return static_cast<Value*>(matrix.data) + static_cast<std::size_t>(row) * matrix.stride + column;
}

__device__ inline float read(const Matrix& matrix, int row, int column) {
  if (matrix.format == Format::float32) return *address<float>(matrix, row, column);
  return static_cast<float>(*address<__half>(matrix, row, column));
}

__device__ inline void write(const Matrix& matrix, int row, int column, float value) {
  if (matrix.format == Format::float32) {
    *address<float>(matrix, row, column) = value;
  } else {
    *address<__half>(matrix, row, column) = static_cast<__half>(value);
  }
}

/// `column` is a multiple of the pack size, here and in `write_pack`.
__device__ inline Pack<float> read_pack(const Matrix& matrix, int row, int column) {
  if (matrix.format == Format::float32) return pack_at(address<float>(matrix, row, column));
  return convert<float>(pack_at(address<__half>(matrix, row, column)));
}

__device__ inline void write_pack(const Matrix& matrix, int row, int column,
                                  const Pack<float>& pack) {
  if (matrix.format == Format::float32) {
    put_pack(pack, address<float>(matrix, row, column));
  } else {
    put_pack(convert<__half>(pack), address<__half>(matrix, row, column));
  }
}

/// For kernels with a thread for each pack of a matrix.
inline dim3 blocks_for_packs(const Matrix& matrix) {
  const auto packs = static_cast<std::size_t>(matrix.rows) * (matrix.stride / pack_size);
  return {static_cast<unsigned>((packs + block_threads - 1) / block_threads)};
}

struct Place {
  int row;
  int column;
};

/// The last block's threads may be past the last row.
__device__ inline Place own_pack(const Matrix& matrix) {
  const unsigned index = blockIdx.x * block_threads + threadIdx.x;
  const unsigned packs = matrix.stride / pack_size;
  return {static_cast<int>(index / packs), static_cast<int>(index % packs) * pack_size};
}

}  // namespace troupe::gpu::kernels
