// A convolution in which each channel has a filter of its own. Part of float_kernels.cpp.

/// What one tap multiplies.
struct DepthwiseTap {
  const float* weights;
  const float* values;
};

/// `Vectors` vectors of channels, from `first` on. Their sums are independent, so they overlap.
template <int Vectors, bool SharedValue>
HWY_INLINE void sum_taps(std::span<const DepthwiseTap> taps, const float* bias, int first,
                         compute::Activation activation, float* results) {
  Vector sums[Vectors];
  for (int v = 0; v < Vectors; ++v) sums[v] = load(bias + first + v * lanes);
  for (const auto [weights, values] : taps) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      const int i = first + v * lanes;
      sums[v] =
          hn::MulAdd(load(weights + i), SharedValue ? all(*values) : load(values + i), sums[v]);
    }
  }
#pragma GCC unroll 8
  for (int v = 0; v < Vectors; ++v)
    save(activated(sums[v], activation), results + first + v * lanes);
}

template <bool SharedValue>
void sum_taps_of_place(std::span<const DepthwiseTap> taps, const compute::Tensor& filter,
                       compute::Activation activation, float* results) {
  constexpr int at_once = 8;
  const float* bias = row_of(filter, filter.rows - 1);
  int first = 0;
  for (; first + at_once * lanes <= filter.columns; first += at_once * lanes)
    sum_taps<at_once, SharedValue>(taps, bias, first, activation, results);
  for (; first < filter.columns; first += lanes)
    sum_taps<1, SharedValue>(taps, bias, first, activation, results);
}

/// The results whose middle tap is on `row` of the run.
void convolve_depthwise_row(const compute::Tensor& input, const compute::Tensor& filter,
                            const compute::RowRun& run, const compute::Sliding& how, int row,
                            float* results) {
  const int channels = input.columns / how.width;
  const int top = row - how.time_taps / 2;
  thread_local std::vector<DepthwiseTap> scratch;
  scratch.resize(filter.rows);
  for (int place = 0; place < how.width; place += how.stride, results += filter.columns) {
    const int left = place - how.width_taps / 2;
    DepthwiseTap* next = scratch.data();
    for (int y = std::max(top, 0); y < std::min(top + how.time_taps, run.rows); ++y) {
      for (int x = std::max(left, 0); x < std::min(left + how.width_taps, how.width); ++x) {
        *next++ = {row_of(filter, (y - top) * how.width_taps + x - left),
                   row_of(input, run.first_row + y) + x * channels};
      }
    }
    (channels == 1 ? sum_taps_of_place<true> : sum_taps_of_place<false>)({scratch.data(), next},
                                                                         filter, how.activation,
                                                                         results);
  }
}
