#pragma once

#include <cstddef>
#include <cstdint>

#include "compute/records.hpp"

// How values lie in a card's memory. These are views, passed to kernels by value.
namespace troupe::gpu {

/// As the bytes of one value.
enum class Format { float16 = 2, float32 = 4 };

/// Values that a thread reads at once, and what tensor cores want sizes to be multiples of.
inline constexpr int pack_size = 8;

constexpr int divide_up(int count, int size) { return (count + size - 1) / size; }
constexpr int padded(int count) { return divide_up(count, pack_size) * pack_size; }

/// Each row is padded to whole packs. The padding may be read and written, and holds anything.
struct Matrix {
  void* data = nullptr;
  Format format = Format::float32;
  int rows = 0;
  int columns = 0;
  int stride = 0;

  std::size_t bytes() const {
    return static_cast<std::size_t>(rows) * stride * static_cast<int>(format);
  }

  Matrix slice(int first_row, int count) const {
    const Matrix before{data, format, first_row, columns, stride};
    return {static_cast<std::byte*>(data) + before.bytes(), format, count, columns, stride};
  }
};

/// A layer's part of a page: for each head its keys and then its values, by position, in float16;
/// and then each position's bias, in float32.
constexpr std::size_t layer_bytes(int width) {
  return std::size_t{compute::page_positions} *
         (2 * width * static_cast<int>(Format::float16) + static_cast<int>(Format::float32));
}

struct Sequences {
  const compute::PackedSequence* list = nullptr;
  int count = 0;
  int most_rows = 0;
};

struct RowRuns {
  const compute::RowRun* list = nullptr;
  int count = 0;
  int most_rows = 0;
};

/// One layer of a cache, and the sequences of a batch in it.
struct PagedLayer {
  std::byte* const* page_addresses = nullptr;
  std::size_t offset = 0;  ///< Of the layer within each page, in bytes.
  int heads = 0;
  int head_size = 0;
  Sequences sequences;
  const std::int32_t* pages = nullptr;
  int window = 0;  ///< As in `compute::KvView`.
};

}  // namespace troupe::gpu
