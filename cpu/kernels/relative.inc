// Attention with relative positions, over a whole sequence. Part of float_kernels.cpp.

void attend_relative_head(const compute::Tensor& rows, const compute::RowRun& run,
                          const compute::RelativePositions& positions, int head,
                          const compute::Tensor& result) {
  const int width = rows.columns / 3;
  const int size = width / positions.heads;
  const int stride = stride_of(rows.columns);
  const int keys = stride_of(run.rows);
  // A tile's distances start and end on whole vectors, and are read from within a vector.
  const int distances = keys + 3 * widest_vector;
  const float* queries = row_of(rows, run.first_row) + head * size;
  const float* bias = row_of(positions.query_bias, 0) + head * size;
  const float* position_keys = row_of(positions.keys, head * size);

  thread_local std::vector<float> scratch;
  float* own_keys = aligned_in(scratch, 2 * size * keys + tile_rows * (keys + distances + size));
  float* values = own_keys + size * keys;
  float* scores = values + size * keys;
  float* by_distance = scores + tile_rows * keys;
  float* biased = by_distance + tile_rows * distances;
  // These short pieces of long rows lie too far apart for the hardware to fetch them ahead.
  for (int row = 0; row < run.rows; ++row) {
    for (int part = 0; part < 3; ++part)
      fetch(queries + row * stride + part * width, sizeof(float) * size);
  }
  transpose_keys(queries + width, stride, run.rows, size, own_keys);
  for (int row = 0; row < run.rows; ++row)
    std::copy_n(queries + row * stride + 2 * width, size, values + row * size);

  for (int top = 0; top < run.rows; top += tile_rows, queries += tile_rows * stride) {
    const int count = std::min(tile_rows, run.rows - top);
    multiply_rows(
        Product<float>{queries, stride, own_keys, keys, size, scores, keys, false, own_keys}, count,
        keys);
    for (int row = 0; row < count; ++row) {
      for (int i = 0; i < size; ++i) biased[row * size + i] = queries[row * stride + i] + bias[i];
    }
    const int to_first_key = positions.keys.columns / 2 - top;  // From the tile's first query.
    const int first = (to_first_key - count + 1) / lanes * lanes;
    multiply_rows(Product<float>{biased, size, position_keys + first,
                                 stride_of(positions.keys.columns), size, by_distance, distances,
                                 false, position_keys + std::max(0, first - widest_vector)},
                  count, round_up(to_first_key + run.rows - first, lanes));
    for (int row = 0; row < count; ++row) {
      float* own = scores + row * keys;
      const float* added = by_distance + row * distances + to_first_key - row - first;
      for (int key = 0; key < run.rows; key += lanes)
        save(hn::Add(load(own + key), load(added + key)), own + key);
      softmax(own, run.rows, 1 / std::sqrt(static_cast<float>(size)));
    }
    multiply_rows(Product<float>{scores, keys, values, size, run.rows,
                                 row_of(result, run.first_row + top) + head * size,
                                 stride_of(result.columns), false, values},
                  count, size);
  }
}
