// Normalisation of each column over a run. Part of float_kernels.cpp. A run may be far larger than
// the cache, so both passes go row by row, in blocks that threads share.

constexpr int rows_per_block = 256;

/// Writes each column's mean, and after those the sums of squared distances from them.
void measure_block(const compute::Tensor& input, const compute::RowRun& block, float* moments) {
  const int columns = stride_of(input.columns);
  float* squares = moments + columns;
  std::fill_n(moments, 2 * columns, 0.0F);
  // Distances from the first row, since sums of squares far from the mean would cancel.
  const float* first = row_of(input, block.first_row);
  for (int row = 1; row < block.rows; ++row) {
    const float* values = row_of(input, block.first_row + row);
    for (int i = 0; i < columns; i += lanes) {
      const Vector distance = hn::Sub(load(values + i), load(first + i));
      save(hn::Add(load(moments + i), distance), moments + i);
      save(hn::MulAdd(distance, distance, load(squares + i)), squares + i);
    }
  }
  for (int i = 0; i < columns; i += lanes) {
    const Vector offset = hn::Div(load(moments + i), all(static_cast<float>(block.rows)));
    save(hn::NegMulAdd(offset, load(moments + i), load(squares + i)), squares + i);
    save(hn::Add(load(first + i), offset), moments + i);
  }
}

/// What one run's columns are put through: (value - mean) x scale + bias, and the activation.
class ColumnMaps {
 public:
  /// `moments` has a row from `measure_block` for each block of the run.
  ColumnMaps(const compute::Tensor& moments, int rows, const compute::Norm& norm,
             const compute::RunActivation& after)
      : columns_(moments.columns / 2),
        bias_(row_of(norm.bias, 0)),
        leak_(after.leak),
        means_(columns_),
        scales_(columns_) {
    const auto size_of = [&](int block) {
      return all(static_cast<float>(std::min(rows_per_block, rows - block * rows_per_block)));
    };
    const Vector count = all(static_cast<float>(rows));
    for (int i = 0; i < columns_; i += lanes) {
      const Vector first = load(row_of(moments, 0) + i);
      Vector sum = all(0);
      for (int block = 0; block < moments.rows; ++block)
        sum = hn::MulAdd(hn::Sub(load(row_of(moments, block) + i), first), size_of(block), sum);
      const Vector mean = hn::Add(first, hn::Div(sum, count));
      Vector squares = all(0);
      for (int block = 0; block < moments.rows; ++block) {
        const Vector distance = hn::Sub(load(row_of(moments, block) + i), mean);
        squares = hn::Add(squares, hn::MulAdd(hn::Mul(distance, distance), size_of(block),
                                              load(row_of(moments, block) + columns_ + i)));
      }
      const Vector deviation = hn::Sqrt(hn::Add(hn::Div(squares, count), all(norm.epsilon)));
      save(mean, &means_[i]);
      save(hn::Div(load(row_of(norm.gain, 0) + i), deviation), &scales_[i]);
    }
    if (after.snake == nullptr) return;
    for (const float alpha : std::span(row_of(*after.snake, 0), columns_)) {
      rates_.push_back(alpha * std::numbers::inv_pi_v<float>);
      heights_.push_back(std::isnormal(alpha) ? 1 / alpha : 0);
    }
  }

  void apply(const float* row, float* result) const {
    for (int i = 0; i < columns_; i += lanes) {
      Vector value =
          hn::MulAdd(hn::Sub(load(row + i), load(&means_[i])), load(&scales_[i]), load(bias_ + i));
      value = hn::Max(value, hn::Mul(value, all(leak_)));
      if (!rates_.empty())
        value =
            hn::MulAdd(squared_sine(hn::Mul(value, load(&rates_[i]))), load(&heights_[i]), value);
      save(value, result + i);
    }
  }

 private:
  int columns_;
  const float* bias_;
  float leak_;
  std::vector<float> means_;
  std::vector<float> scales_;
  std::vector<float> rates_;  // For the snake activation, as are the next.
  std::vector<float> heights_;
};
