// Statistics of columns, over the rows of a run. Part of float_kernels.cpp.

/// One vector's worth of columns, in each row of a run.
struct Strip {
  Strip(const compute::Tensor& tensor, const compute::RowRun& run, int column)
      : first(row_of(tensor, run.first_row) + column),
        stride(stride_of(tensor.columns)),
        rows(run.rows) {}

  float* at(int row) const { return first + row * stride; }

  float* first;
  std::ptrdiff_t stride;
  int rows;
};

/// In blocks, since rounding builds up in one long sum of equal values, such as silence gives.
template <class Term>
HWY_INLINE Vector sum_over(const Strip& strip, const Term& term) {
  constexpr int block_rows = 64;
  Vector sum = all(0);
  for (int first = 0; first < strip.rows; first += block_rows) {
    Vector block = all(0);
    for (int row = first; row < std::min(first + block_rows, strip.rows); ++row)
      block = hn::Add(block, term(load(strip.at(row))));
    sum = hn::Add(sum, block);
  }
  return sum;
}

HWY_INLINE Vector mean_of(const Strip& strip) {
  const auto plain = [](Vector value) HWY_ATTR { return value; };
  return hn::Div(sum_over(strip, plain), all(static_cast<float>(strip.rows)));
}

/// The squared distances from the mean, summed and divided by `divisor`.
HWY_INLINE Vector variance_of(const Strip& strip, Vector mean, int divisor) {
  const auto square = [&mean](Vector value)
                          HWY_ATTR { return hn::Mul(hn::Sub(value, mean), hn::Sub(value, mean)); };
  return hn::Div(sum_over(strip, square), all(static_cast<float>(divisor)));
}

HWY_INLINE Vector statistic_of(const Strip& strip, compute::Statistic statistic) {
  if (statistic == compute::Statistic::mean) return mean_of(strip);
  if (statistic == compute::Statistic::deviation)
    return hn::Sqrt(variance_of(strip, mean_of(strip), std::max(strip.rows - 1, 1)));
  Vector highest = all(minus_infinity);
  for (int row = 0; row < strip.rows; ++row) {
    const Vector value = load(strip.at(row));
    highest = hn::Max(highest, statistic == compute::Statistic::highest ? value : hn::Abs(value));
  }
  return highest;
}

void pool_run(const compute::Tensor& input, const compute::RowRun& run,
              compute::Statistic statistic, float* result) {
  for (int i = 0; i < input.columns; i += lanes)
    save(statistic_of({input, run, i}, statistic), result + i);
}
