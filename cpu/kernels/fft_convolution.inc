// Convolutions of long runs, as products of spectra. Part of float_kernels.cpp; the method and the
// filter's layout are in cpu/fft_filter.hpp.

/// A vector's worth of channels, for two tiles: one as the real part and one as the imaginary.
struct Complex {
  // NOLINTNEXTLINE(modernize-use-equals-default): GCC would compile that for another target.
  HWY_INLINE Complex() {}
  HWY_INLINE Complex(Vector real, Vector imaginary) : real(real), imaginary(imaginary) {}

  Vector real;
  Vector imaginary;
};

/// Of a 32nd of a turn and its multiples, up to a quarter turn.
constexpr float cosines[] = {1,           0.98078528F, 0.92387953F,
                             0.83146961F, 0.70710678F, 0.55557023F,
                             0.38268343F, 0.19509032F, 0};

/// Turns `odd` clockwise by `Angle` 32nds of a turn, and gives `even` plus and minus that.
template <int Angle>
HWY_INLINE void butterfly(Complex& even, Complex& odd) {
  Complex turned = odd;
  if constexpr (Angle == 8) {
    odd = {hn::Sub(even.real, turned.imaginary), hn::Add(even.imaginary, turned.real)};
    even = {hn::Add(even.real, turned.imaginary), hn::Sub(even.imaginary, turned.real)};
  } else {
    if constexpr (Angle != 0) {
      const Vector cosine = all(Angle < 8 ? cosines[Angle % 8] : -cosines[(16 - Angle) % 8]);
      const Vector sine = all(cosines[Angle < 8 ? 8 - Angle : Angle - 8]);
      turned = {hn::MulAdd(odd.real, cosine, hn::Mul(odd.imaginary, sine)),
                hn::NegMulAdd(odd.real, sine, hn::Mul(odd.imaginary, cosine))};
    }
    odd = {hn::Sub(even.real, turned.real), hn::Sub(even.imaginary, turned.imaginary)};
    even = {hn::Add(even.real, turned.real), hn::Add(even.imaginary, turned.imaginary)};
  }
}

template <int Size, int... Bins>
HWY_INLINE void join_halves(Complex* bins, std::integer_sequence<int, Bins...> /*first_half*/) {
  (butterfly<Bins * 32 / Size>(bins[Bins], bins[Size / 2 + Bins]), ...);
}

template <int Size, int Step>
HWY_INLINE void transform_every(const Complex* HWY_RESTRICT values, Complex* HWY_RESTRICT bins) {
  if constexpr (Size == 1) {
    *bins = *values;
  } else {
    transform_every<Size / 2, 2 * Step>(values, bins);
    transform_every<Size / 2, 2 * Step>(values + Step, bins + Size / 2);
    join_halves<Size>(bins, std::make_integer_sequence<int, Size / 2>());
  }
}

/// The discrete Fourier transform. With real and imaginary parts swapped before and after, it is
/// the inverse.
template <int Size>
HWY_NOINLINE void transform(const Complex* HWY_RESTRICT from, Complex* HWY_RESTRICT to) {
  transform_every<Size, 1>(from, to);
}

/// For each of a filter's matrices, a row for each tile of a task, in strips of `Strip` columns.
template <int Strip>
class Planes {
 public:
  Planes(std::vector<float>& scratch, int planes, int rows, int columns)
      // One line more, or the same place of every plane would compete for one set of the cache.
      : rows_(rows), size_(std::ptrdiff_t{rows} * columns + channel_block) {
    scratch.resize(std::max<std::size_t>(scratch.size(), planes * size_ + channel_block));
    first_ = scratch.data();
    first_ += -reinterpret_cast<std::uintptr_t>(first_) / sizeof(float) % channel_block;
  }

  std::ptrdiff_t plane_size() const { return size_; }
  float* at(int plane, int row, int column) const {
    return first_ + plane * size_ + (column / Strip * rows_ + row) * Strip + column % Strip;
  }

 private:
  std::ptrdiff_t rows_;
  std::ptrdiff_t size_;
  float* first_;
};

/// Writes what each matrix is to multiply, for two tiles. `to` is the first one's place in plane 0.
template <int Size>
HWY_INLINE void save_factors(const Complex* bins, float* to, std::ptrdiff_t plane_size) {
  const auto next_plane = [&](Vector first, Vector second) HWY_ATTR {
    save(first, to);
    save(second, to + channel_block);
    to += plane_size;
  };
  for (const int bin : {0, Size / 2}) next_plane(bins[bin].real, bins[bin].imaginary);
  for (int bin = 1; bin < Size / 2; ++bin) {
    const Complex& own = bins[bin];
    const Complex& mirror = bins[Size - bin];
    next_plane(hn::Add(own.real, own.imaginary), hn::Sub(mirror.real, mirror.imaginary));
    next_plane(own.real, mirror.real);
    next_plane(own.imaginary, hn::Neg(mirror.imaginary));
  }
}

/// Makes the bins of two tiles from their products, with real and imaginary parts swapped.
template <int Size>
HWY_INLINE void load_products(const float* from, std::ptrdiff_t plane_size, Complex* bins) {
  const auto product = [&](int plane, int row) HWY_ATTR {
    return load(from + plane * plane_size + row * filter_columns);
  };
  bins[0] = {product(0, 1), product(0, 0)};
  bins[Size / 2] = {product(1, 1), product(1, 0)};
  for (int bin = 1, plane = 2; bin < Size / 2; ++bin, plane += 3) {
    bins[bin] = {hn::Add(product(plane, 0), product(plane + 1, 0)),
                 hn::Sub(product(plane, 0), product(plane + 2, 0))};
    bins[Size - bin] = {hn::Neg(hn::Add(product(plane, 1), product(plane + 1, 1))),
                        hn::Sub(product(plane, 1), product(plane + 2, 1))};
  }
}

template <int Size>
void transform_inputs(const compute::Tensor& input, const FftTiling& tiling, float leak,
                      const FilterTask& task, const Planes<channel_block>& factors) {
  const int columns = stride_of(input.columns);
  thread_local std::vector<float> zeros;
  zeros.resize(std::max<std::size_t>(zeros.size(), columns));
  for (int tile = 0; tile < round_up(task.rows, filter_rows); tile += 2) {
    const float* rows[2][Size];
    for (int i = 0; i < 2 * Size; ++i) {
      const int row =
          tiling.first_input(task.first_row + tile + i / Size) + i % Size * tiling.dilation;
      const bool is_inside = row >= 0 && row < task.run.rows;
      rows[i / Size][i % Size] = is_inside ? row_of(input, task.run.first_row + row) : zeros.data();
      fetch(rows[i / Size][i % Size], sizeof(float) * columns);
    }
    for (int column = 0; column < columns; column += lanes) {
      Complex values[Size];
      for (int i = 0; i < Size; ++i) {
        const Vector real = load(rows[0][i] + column);
        const Vector imaginary = load(rows[1][i] + column);
        values[i] = {hn::Max(real, hn::Mul(real, all(leak))),
                     hn::Max(imaginary, hn::Mul(imaginary, all(leak)))};
      }
      Complex bins[Size];
      transform<Size>(values, bins);
      save_factors<Size>(bins, factors.at(0, tile, column), factors.plane_size());
    }
  }
}

template <int Size>
void transform_products(const Planes<filter_columns>& products, const float* bias,
                        const FftTiling& tiling, const compute::Convolution& how,
                        const FilterTask& task, const compute::Tensor& result) {
  const int first_column = task.first_strip * filter_columns;
  const int end_column = std::min(task.end_strip * filter_columns, stride_of(result.columns));
  thread_local std::vector<float> scratch;
  scratch.resize(std::max<std::size_t>(scratch.size(), 2UL * Size * end_column));
  const auto sums_of = [&](int tile, int i) {
    return &scratch[(tile % 2 * Size + i) * end_column];
  };
  for (int tile = 0; tile < task.rows; tile += 2) {
    for (int column = first_column; column < end_column; column += lanes) {
      Complex bins[Size];
      load_products<Size>(products.at(0, tile, column - first_column), products.plane_size(), bins);
      Complex values[Size];
      transform<Size>(bins, values);
      const Vector added = load(bias + column);
      for (int i = 0; i < tiling.outputs; ++i) {
        save(hn::Add(values[i].imaginary, added), sums_of(0, i) + column);
        save(hn::Add(values[i].real, added), sums_of(1, i) + column);
      }
    }
    for (int own = tile; own < std::min(tile + 2, task.rows); ++own) {
      for (int i = 0; i < tiling.outputs; ++i) {
        const int row = tiling.first_output(task.first_row + own) + i * tiling.dilation;
        if (row >= task.run.rows) break;
        TilePlace place = place_in(result, task.run.first_row + row, how);
        place.start = first_column;
        place.rows = 1;
        place.columns = end_column - first_column;
        save_tile(sums_of(own, i) + first_column, place);
      }
    }
  }
}

template <int Size>
void convolve_tiles(const compute::Tensor& input, const compute::Filter& filter,
                    const compute::Convolution& how, const FilterTask& task,
                    const compute::Tensor& result) {
  const FftFilter layout(filter, filter_columns);
  const FftTiling tiling(filter, how.dilation);
  const int rows = round_up(task.rows, filter_rows);
  const int depth = stride_of(filter.channels);
  thread_local std::array<std::vector<float>, 2> scratch;
  const Planes<channel_block> factors(scratch[0], layout.planes, rows, depth);
  const Planes<filter_columns> products(scratch[1], layout.planes, rows,
                                        (task.end_strip - task.first_strip) * filter_columns);
  transform_inputs<Size>(input, tiling, how.leak, task, factors);
  const std::size_t ahead = sizeof(float) * layout.strip_size * filter_rows / rows;
  for (int plane = 0; plane < layout.planes; ++plane) {
    const Window window{factors.at(plane, 0, 0), rows, depth / channel_block};
    for (int strip = task.first_strip; strip < task.end_strip; ++strip) {
      const float* next = strip + 1 < task.end_strip ? layout.strip(plane, strip + 1)
                                                     : layout.strip(plane + 1, task.first_strip);
      for (int top = 0; top < rows; top += filter_rows) {
        fetch(next + layout.strip_size * top / rows, ahead);
        filter_tile(window, top, layout.strip(plane, strip), 1, 1,
                    products.at(plane, top, (strip - task.first_strip) * filter_columns));
      }
    }
  }
  transform_products<Size>(products, layout.bias(), tiling, how, task, result);
}

void convolve_by_fft(const compute::Tensor& input, const compute::Filter& filter,
                     const compute::Convolution& how, const FilterTask& task,
                     const compute::Tensor& result) {
  if (fft_size(filter) == 16) return convolve_tiles<16>(input, filter, how, task, result);
  convolve_tiles<32>(input, filter, how, task, result);
}
