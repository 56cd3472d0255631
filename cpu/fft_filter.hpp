#pragma once

#include <algorithm>

#include "cpu/layout.hpp"

// A filter for long runs is applied by overlap-save. A run is cut into overlapping tiles of 16 or
// 32 rows, each channel of a tile is Fourier transformed, and each bin is then multiplied by a
// matrix over the channels. With 11 taps that takes a fifth of the multiplications.
//
// Two tiles share one complex transform. A bin and its mirror image share their matrices, and
// Gauss's trick makes a complex product of three real ones. For weights c + di the three matrices,
// or planes, are c, d - c and c + d. They follow the planes of the two real bins.
namespace troupe::cpu {

/// The rows of a tile, or 0 for a filter that is applied directly. Few channels would not repay the
/// transforms.
constexpr int fft_size(const compute::Filter& filter) {
  if (!filter.has_long_runs || filter.taps == 1 || filter.taps > 15 || filter.channels < 32)
    return 0;
  return filter.taps <= 5 ? 16 : 32;
}

/// The memory of such a filter: its bias, and then each plane as a filter with one tap and no bias.
struct FftFilter {
  FftFilter(const compute::Filter& filter, int strip_columns)
      : planes(fft_size(filter) / 2 * 3 - 1),
        strips(divide_up(stride_of(filter.outputs), strip_columns)),
        strip_size((1 + stride_of(filter.channels)) * std::size_t{1} * strip_columns),
        bias_size(std::size_t{1} * strips * strip_columns),
        memory(static_cast<float*>(filter.memory.get())) {}

  std::size_t bytes() const { return sizeof(float) * (bias_size + strip_size * strips * planes); }
  float* bias() const { return memory; }
  float* strip(int plane, int index) const {
    return memory + bias_size + strip_size * (plane * strips + index);
  }

  int planes;
  int strips;
  std::size_t strip_size;
  std::size_t bias_size;
  float* memory;
};

/// Where a run's tiles lie. The rows of one tile are a dilation apart, so that many interleave.
struct FftTiling {
  FftTiling(const compute::Filter& filter, int dilation)
      : outputs(std::max(1, fft_size(filter) - filter.taps + 1)),
        dilation(dilation),
        reach(filter.taps / 2) {}

  int tiles(int rows) const { return divide_up(rows, outputs * dilation) * dilation; }
  int first_output(int tile) const {
    return tile / dilation * outputs * dilation + tile % dilation;
  }
  int first_input(int tile) const { return first_output(tile) - reach * dilation; }

  int outputs;  ///< Of one tile.
  int dilation;
  int reach;
};

}  // namespace troupe::cpu
