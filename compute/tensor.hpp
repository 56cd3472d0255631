#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "compute/records.hpp"

// Handles to memory on a device. Only the backend that made one knows its layout and number
// format. Copies share the memory, which may be released from any thread.
namespace troupe::compute {

struct Tensor {
  std::shared_ptr<void> memory;
  int rows = 0;
  int columns = 0;
  std::size_t bytes =
      0;  ///< Of `memory`, if it is a result of a backend that has a `packed_layout`.
};

/// A list of 32-bit integers.
struct Indices {
  std::shared_ptr<void> memory;
  int size = 0;
};

/// A matrix and its bias, packed once for products.
struct Weights {
  std::shared_ptr<void> memory;
  int outputs = 0;
  int inputs = 0;
  std::size_t bytes = 0;  ///< As for a `Tensor`.
  bool is_exact = false;  ///< As its source says.
};

/// A convolution's weights and bias, packed once. They are never quantised, as that can be heard.
struct Filter {
  std::shared_ptr<void> memory;
  int outputs = 0;
  int channels = 0;
  int taps = 0;                ///< An odd number.
  std::size_t bytes = 0;       ///< As for a `Tensor`.
  bool has_long_runs = false;  ///< As its source says.
};

/// Gives a matrix a few rows at a time, so that it is never in memory twice.
struct WeightSource {
  int outputs = 0;
  int inputs = 0;
  /// Fills whole rows, one for each output, from `first_row` on. Called from several threads.
  std::function<void(int first_row, std::span<float> rows)> read;
  std::vector<float> bias;  ///< Empty for none.
  /// Neither it nor what it multiplies is ever quantised, for a layer in which that can be heard.
  bool is_exact = false;
  /// For a filter along time alone, whose runs have thousands of rows. A backend may then spend
  /// memory for speed, and its rounding may depend on where a row lies in its run.
  bool has_long_runs = false;
};

/// For a matrix that is in memory, and stays there until it is loaded.
inline WeightSource source_of(std::span<const float> matrix, int inputs, std::vector<float> bias) {
  const auto read = [matrix, inputs](std::size_t first_row, std::span<float> rows) {
    std::copy_n(&matrix[first_row * inputs], rows.size(), rows.begin());
  };
  return {static_cast<int>(matrix.size() / inputs), inputs, read, std::move(bias)};
}

constexpr int pages_for(int positions) { return (positions + page_positions - 1) / page_positions; }

struct KvCacheShape {
  int layers = 0;
  int width = 0;
  int pages = 0;
};

/// A paged KV cache. A page holds, for every layer, the key, value and key bias of its positions.
struct KvCache {
  std::shared_ptr<void> memory;
  KvCacheShape shape;
};

}  // namespace troupe::compute
