// Convolutions along time, and across the places in a row. Part of float_kernels.cpp.

// A tile has many rows and few columns, since a vocoder's longest layers have only 32 outputs.
constexpr int filter_rows = lanes == 16 ? 12 : 6;
constexpr int filter_vectors = 2;
constexpr int filter_columns = filter_vectors * lanes;

/// The input that a task's taps reach, block of channels by block. A tile then finds each of its
/// factors at a constant distance from one pointer.
struct Window {
  const float* values;
  std::ptrdiff_t rows;
  int blocks;
};

/// It takes `columns` columns from `left` on, of which those beyond the input's are zeros.
Window copy_window(const compute::Tensor& input, int reach, float leak, const FilterTask& task,
                   int left, int columns) {
  const int rows = round_up(task.rows, filter_rows) + 2 * reach;
  const int stride = stride_of(input.columns);
  thread_local std::vector<float> scratch;
  scratch.resize(std::max<std::size_t>(scratch.size(), (rows + 1UL) * columns));
  float* window = scratch.data();
  window += -reinterpret_cast<std::uintptr_t>(window) / sizeof(float) % channel_block;
  for (int row = 0; row < rows; ++row) {
    const int source = task.first_row - reach + row;
    const bool is_inside = source >= 0 && source < task.run.rows;
    const float* from = row_of(input, task.run.first_row + (is_inside ? source : 0));
    for (int i = 0; i < columns; i += lanes) {
      const int column = left + i;
      const Vector value =
          is_inside && column >= 0 && column < stride ? load(from + column) : all(0);
      save(hn::Max(value, hn::Mul(value, all(leak))),
           window + (i / channel_block * rows + row) * channel_block + i % channel_block);
    }
  }
  return {window, rows, columns / channel_block};
}

HWY_NOINLINE void filter_tile(const Window window, int first_row, const float* strip, int taps,
                              int dilation, float* tile) {
  Vector sums[filter_rows][filter_vectors];
#pragma GCC unroll 32
  for (int at = 0; at < filter_rows * filter_vectors; ++at)
    sums[at / filter_vectors][at % filter_vectors] = load(strip + at % filter_vectors * lanes);
  const float* weights = strip + filter_columns;
  for (int block = 0; block < window.blocks; ++block) {
    const float* seen = window.values + (block * window.rows + first_row) * channel_block;
    for (int tap = 0; tap < taps; ++tap, seen += dilation * channel_block) {
#pragma GCC unroll 2
      for (int channel = 0; channel < channel_block; ++channel, weights += filter_columns) {
        const Vector first = load(weights);
        const Vector second = load(weights + lanes);
#pragma GCC unroll 16
        for (int row = 0; row < filter_rows; ++row) {
          const Vector value = all(seen[row * channel_block + channel]);
          sums[row][0] = hn::MulAdd(value, first, sums[row][0]);
          sums[row][1] = hn::MulAdd(value, second, sums[row][1]);
        }
      }
    }
  }
#pragma GCC unroll 32
  for (int at = 0; at < filter_rows * filter_vectors; ++at)
    save(sums[at / filter_vectors][at % filter_vectors], tile + at * lanes);
}

/// Where a tile's sums go, and what is added to them.
struct TilePlace {
  float* results;
  const float* addend;        // May be null.
  const float* other_addend;  // May be null.
  compute::Activation activation;
  std::ptrdiff_t stride;
  std::ptrdiff_t start = 0;
  int rows = 0;
  int columns = 0;
};

HWY_INLINE TilePlace place_in(const compute::Tensor& result, int first_row,
                              const compute::Convolution& how) {
  const auto rows_of = [&](const compute::Tensor* addend) {
    return addend != nullptr ? row_of(*addend, first_row) : nullptr;
  };
  return {row_of(result, first_row), rows_of(how.addends[0]), rows_of(how.addends[1]),
          how.activation, stride_of(result.columns)};
}

HWY_INLINE void prefetch_place(const TilePlace& place) {
  for (int row = 0; row < place.rows; ++row) {
    for (int i = 0; i < place.columns; i += channel_block) {
      const std::ptrdiff_t at = place.start + row * place.stride + i;
      hwy::Prefetch(place.results + at);
      if (place.addend != nullptr) hwy::Prefetch(place.addend + at);
      if (place.other_addend != nullptr) hwy::Prefetch(place.other_addend + at);
    }
  }
}

HWY_INLINE void save_tile(const float* tile, const TilePlace place) {
  for (int row = 0; row < place.rows; ++row) {
    for (int i = 0; i < place.columns; i += lanes) {
      const std::ptrdiff_t at = place.start + row * place.stride + i;
      Vector value = load(tile + row * filter_columns + i);
      if (place.addend != nullptr) value = hn::Add(value, load(place.addend + at));
      if (place.other_addend != nullptr) value = hn::Add(value, load(place.other_addend + at));
      save(activated(value, place.activation), place.results + at);
    }
  }
}

void convolve(const compute::Tensor& input, const compute::Filter& filter,
              const compute::Convolution& how, const FilterTask& task,
              const compute::Tensor& result) {
  const compute::Across& across = how.across;
  const int depth = stride_of(filter.channels);
  const int channels = depth / across.taps;
  const Window window = copy_window(input, filter.taps / 2 * how.dilation, how.leak, task,
                                    (task.first_place * across.stride - across.taps / 2) * channels,
                                    (task.places - 1) * across.stride * channels + depth);
  const std::ptrdiff_t strip_size = (1 + filter.taps * depth) * filter_columns;
  TilePlace place = place_in(result, task.run.first_row + task.first_row, how);

  alignas(64) float tile[filter_rows * filter_columns];
  for (int strip = task.first_strip; strip < task.end_strip; ++strip) {
    const float* weights = static_cast<const float*>(filter.memory.get()) + strip * strip_size;
    const int column = strip * filter_columns;
    place.columns = std::min<int>(filter_columns, stride_of(filter.outputs) - column);
    for (int top = 0; top < task.rows; top += filter_rows) {
      place.rows = std::min(filter_rows, task.rows - top);
      for (int i = 0; i < task.places; ++i) {
        const Window seen{window.values + i * across.stride * channels * window.rows, window.rows,
                          depth / channel_block};
        place.start = top * place.stride + (task.first_place + i) * filter.outputs + column;
        prefetch_place(place);  // It arrives while the tile is worked out.
        filter_tile(seen, top, weights, filter.taps, how.dilation, tile);
        save_tile(tile, place);
      }
    }
  }
}
