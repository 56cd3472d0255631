#pragma once

#include <cstddef>
#include <cstdint>

#include "compute/backend.hpp"
#include "cpu/kernels/int8_kernels.hpp"

// The inner loops in floating point, compiled once for each instruction set. They run on one
// thread, and every sum has a fixed order, so a row's result is the same in any tile.
namespace troupe::cpu {

/// Products run on panels of this many outputs, and their results are tiles of that width.
inline constexpr int panel_columns = 64;

/// A quantised row stands for (byte - zero) x step.
struct RowScale {
  float step;
  std::int32_t zero;
};

/// Turns a tile of sums into results.
struct TileFinish {
  const void* sums;  ///< Float; or int32, if there are row scales.
  const RowScale* row_scales;
  const float* column_steps;
  const std::int32_t* column_sums;
  const float* bias;
  compute::Activation activation;
  bool add;
  float* results;
  int result_stride;
  int rows;
  int columns;
};

/// One head of one layer of one sequence, in a cache. Within a page the keys are stored dimension
/// by dimension and the values position by position, which lets both products run along vectors.
struct HeadPages {
  std::byte* keys;  ///< In page 0, as are the next two.
  std::byte* values;
  std::byte* biases;
  std::size_t page_bytes;
  const std::int32_t* table;
  int size;   ///< Dimensions in a head.
  bool half;  ///< Keys and values are float16.
};

/// Rows of one sequence that attend together.
struct Queries {
  const float* rows;
  int stride;
  int count;
  int keys;     ///< How many keys the first row attends to.
  bool causal;  ///< Each later row sees one more.
  float* results;
  int result_stride;
  int window = 0;  ///< If not 0, a row sees only the last so many of its keys.
};

/// A filter's weights, and a copy of its input, are stored in blocks of this many channels.
inline constexpr int channel_block = 16;

/// Some rows of a run, some strips of a filter, and some of the result's places.
struct FilterTask {
  compute::RowRun run;
  int first_row;  ///< Within the run.
  int rows;
  int first_strip;
  int end_strip;
  int first_place;
  int places;
};

struct InstructionSet;

/// The tiles of products and attention. Other operations need no entry here.
struct FloatKernels {
  /// A float32 panel is stored in strips of this many outputs, each input by input.
  int strip_columns;
  int filter_columns;  ///< Likewise for a filter.

  void (*normalize)(const float* row, int columns, const compute::Norm& norm, float* result);
  void (*rectify)(const float* row, const compute::Rectifier& rectifier, float* result);
  RowScale (*quantize_row)(const float* row, int stride, std::uint8_t* bytes);
  /// Rounds to whole steps within ±127, none finer than `finest`, and returns the step.
  float (*quantize_weights)(const float* row, int stride, float finest, std::int8_t* steps);
  /// Works out at least the first `columns` of the tile.
  void (*multiply_panel)(const float* rows, int stride, int count, const float* panel, float* tile,
                         int columns);
  void (*finish_tile)(const TileFinish& finish);
  void (*step_lstm_row)(const float* gates, int columns, float* cells, float* hidden);

  void (*convolve)(const compute::Tensor& input, const compute::Filter& filter,
                   const compute::Convolution& how, const FilterTask& task,
                   const compute::Tensor& result);
  /// For a filter that has an `fft_size`. The task's rows are then tiles.
  decltype(convolve) convolve_by_fft;

  /// Writes one head's part of `count` rows, which must all fall in one page.
  void (*store)(const float* keys, const float* values, int stride, int count, int position,
                const HeadPages& head);
  void (*attend)(const Queries& queries, const HeadPages& head);
  /// For float16 heads of `panel_columns` dimensions, and not causal.
  void (*attend_int16)(const Queries& queries, const HeadPages& head, const Int8Kernel& kernel);
  void (*attention_weights)(const Queries& queries, const HeadPages& head);

  std::unique_ptr<compute::Backend> (*make_backend)(const InstructionSet& set, bool int8,
                                                    int threads);
};

enum class FloatTarget { avx512, avx2, ssse3, portable };

/// Null if this build or this CPU lacks the target.
const FloatKernels* float_kernels(FloatTarget target);

}  // namespace troupe::cpu
