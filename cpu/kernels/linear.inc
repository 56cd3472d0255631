// What a linear layer does before and after its product. Part of float_kernels.cpp.

void normalize(const float* row, int columns, const compute::Norm& norm, float* result) {
  const float* gain = row_of(norm.gain, 0);
  const float* bias = row_of(norm.bias, 0);
  Vector sum = all(0);
  for (int i = 0; i < columns && norm.centres; i += lanes) sum = hn::Add(sum, load(row + i));
  const Vector mean = all(sum_of(sum) / static_cast<float>(columns));
  Vector squares = all(0);
  for (int i = 0; i < columns; i += lanes) {
    const Vector deviation = first_lanes(columns - i, hn::Sub(load(row + i), mean), all(0));
    squares = hn::MulAdd(deviation, deviation, squares);
  }
  const float variance = sum_of(squares) / static_cast<float>(columns);
  const Vector scale = all(1 / std::sqrt(variance + norm.epsilon));
  for (int i = 0; i < stride_of(columns); i += lanes) {
    const Vector unit = hn::Mul(hn::Sub(load(row + i), mean), scale);
    save(hn::MulAdd(unit, load(gain + i), load(bias + i)), result + i);
  }
}

void rectify(const float* row, const compute::Rectifier& rectifier, float* result) {
  const float* gain = row_of(rectifier.gain, 0);
  const float* bias = row_of(rectifier.bias, 0);
  const int columns = rectifier.gain.columns;
  for (int i = 0; i < stride_of(columns); i += lanes) {
    const Vector value = first_lanes(std::max(columns - i, 0), load(row + i), all(0));
    save(activated(hn::MulAdd(value, load(gain + i), load(bias + i)), compute::Activation::relu),
         result + i);
  }
}

struct Range {
  float lowest;
  float highest;
};

/// The range of a row, widened to include zero.
HWY_INLINE Range range_of(const float* row, int stride) {
  Vector lowest = all(0);
  Vector highest = all(0);
  for (int i = 0; i < stride; i += lanes) {
    lowest = hn::Min(lowest, load(row + i));
    highest = hn::Max(highest, load(row + i));
  }
  return {-highest_of(hn::Neg(lowest)), highest_of(highest)};
}

/// The size of a quantisation step, which is never so small that its inverse overflows.
HWY_INLINE float step_for(float span, int steps) {
  return std::max(span / static_cast<float>(steps), 1e-30F);
}

template <class Byte>
HWY_INLINE void round_to_steps(const float* row, int stride, RowScale scale, Byte* bytes) {
  const hn::Rebind<Byte, Floats> narrow;
  const Vector inverse = all(1 / scale.step);
  const Vector zero = all(static_cast<float>(scale.zero));
  for (int i = 0; i < stride; i += lanes) {
    const auto steps = hn::NearestInt(hn::MulAdd(load(row + i), inverse, zero));
    hn::StoreU(hn::DemoteTo(narrow, steps), narrow, bytes + i);
  }
}

// Quantises with a zero point, which gains one bit of precision on the lopsided outputs of GELU.
RowScale quantize_row(const float* row, int stride, std::uint8_t* bytes) {
  const auto [lowest, highest] = range_of(row, stride);
  const float step = step_for(highest - lowest, 255);
  const RowScale scale{step, static_cast<std::int32_t>(std::lrint(-lowest / step) & 255)};
  round_to_steps(row, stride, scale, bytes);
  return scale;
}

float quantize_weights(const float* row, int stride, float finest, std::int8_t* steps) {
  const auto [lowest, highest] = range_of(row, stride);
  const float step = std::max(finest, step_for(std::max(highest, -lowest), 127));
  round_to_steps(row, stride, {step, 0}, steps);
  return step;
}

void multiply_panel(const float* rows, int stride, int count, const float* panel, float* tile,
                    int columns) {
  constexpr int strip = tile_vectors * lanes;
  for (int column = 0; column < columns; column += strip) {
    for (int row = 0; row < count; row += tile_rows) {
      float* result = tile + row * panel_columns + column;
      multiply_rows(Product<float>{rows + row * stride, stride, panel + column * stride, strip,
                                   stride, result, panel_columns, false, panel + column * stride},
                    count - row, strip);
    }
  }
}

template <bool Quantized>
void finish_tile_as(const TileFinish finish) {
  for (int row = 0; row < finish.rows; ++row) {
    float* results = finish.results + static_cast<std::ptrdiff_t>(row) * finish.result_stride;
    const RowScale scale = Quantized ? finish.row_scales[row] : RowScale{};
    for (int i = 0; i < finish.columns; i += lanes) {
      const int at = row * panel_columns + i;
      Vector value = load(finish.bias + i);
      if constexpr (Quantized) {
        const auto sums = hn::LoadU(integers, static_cast<const std::int32_t*>(finish.sums) + at);
        const auto offsets =
            hn::Mul(hn::LoadU(integers, finish.column_sums + i), hn::Set(integers, scale.zero));
        const Vector steps = hn::Mul(load(finish.column_steps + i), all(scale.step));
        value = hn::MulAdd(hn::ConvertTo(floats, hn::Sub(sums, offsets)), steps, value);
      } else {
        value = hn::Add(value, load(static_cast<const float*>(finish.sums) + at));
      }
      value = activated(value, finish.activation);
      save(finish.add ? hn::Add(value, load(results + i)) : value, results + i);
    }
  }
}

void finish_tile(const TileFinish& finish) {
  (finish.row_scales != nullptr ? finish_tile_as<true> : finish_tile_as<false>)(finish);
}
