#pragma once

#include <cstdint>

// The plain values that a model and a device's kernels both read.
namespace troupe::compute {

inline constexpr float norm_epsilon = 1e-5F;

/// Columns on either side that alignment's median takes in.
inline constexpr int median_reach = 3;

/// Positions in one page of a KV cache.
inline constexpr int page_positions = 64;

/// One sequence's share of a packed tensor, as `Packing::sequences` lists it.
struct PackedSequence {
  std::int32_t first_row;
  std::int32_t rows;
  std::int32_t keys;        ///< Its length in the cache, whose last positions are these rows.
  std::int32_t first_page;  ///< Where its page table starts in `Packing::pages`.
};

/// `gelu` is exact, and `gelu_tanh` is the approximation with which some networks were trained.
enum class Activation : std::uint8_t { none, gelu, relu, silu, elu, gelu_tanh, leaky_relu };
inline constexpr float leaky_relu_slope = 0.2F;

enum class Gate : std::uint8_t {
  tanh_times_sigmoid,
  silu_times_plain,
  plain_times_sigmoid,
};

/// How a depthwise convolution slides along time, and across the `width` places that each row
/// holds. Both counts of taps are odd.
struct Sliding {
  int time_taps = 1;
  int width_taps = 1;
  int width = 1;
  int stride = 1;  ///< In both directions.
  Activation activation = Activation::none;
};

/// How a filter also slides across the `places` that each row holds, which makes a convolution
/// two-dimensional. The count of taps is odd.
struct Across {
  int places = 1;
  int taps = 1;
  int stride = 1;
};

/// What pooling keeps of the values in a column.
enum class Statistic : std::uint8_t {
  mean,
  deviation,  ///< The sample's standard deviation, and 0 for a single value.
  highest,
  highest_magnitude,
};

/// What is left of `count` rows or places after a convolution with that stride.
constexpr int after_stride(int count, int stride) { return (count + stride - 1) / stride; }

/// The rows of a tensor that one sequence has.
struct RowRun {
  std::int32_t first_row;
  std::int32_t rows;
};

/// The settings by which one row of logits becomes a token.
struct Sampler {
  int mask = 0;           ///< The row of the masks to add: 0 allows a token, -infinity forbids it.
  float temperature = 0;  ///< 0 takes the likeliest token, and the first of equals.
  float uniform = 0;      ///< The random number, in [0, 1).
  int watched_token = 0;  ///< The token whose probability `Choice` reports.
};

/// What a sampler drew.
struct Choice {
  int token = 0;
  float logprob = 0;              ///< Among the allowed tokens, at temperature 1.
  float allowed_probability = 0;  ///< Of all allowed tokens together, before the mask.
  float watched_probability = 0;  ///< Before the mask.
};

}  // namespace troupe::compute
