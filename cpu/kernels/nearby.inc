// Attention over a short sequence with no cache. Part of float_kernels.cpp.

/// `scores` has room for whole vectors.
void softmax(float* scores, int count, float scale) {
  const Vector highest = all(*std::max_element(scores, scores + count));
  Vector sum = all(0);
  for (int i = 0; i < count; i += lanes) {
    const Vector below = first_lanes(count - i, hn::Sub(load(scores + i), highest), all(0));
    const Vector weight = first_lanes(count - i, exponential(hn::Mul(below, all(scale))), all(0));
    sum = hn::Add(sum, weight);
    save(weight, scores + i);
  }
  const Vector share = all(1 / sum_of(sum));
  for (int i = 0; i < count; i += lanes) save(hn::Mul(load(scores + i), share), scores + i);
}

void attend_nearby_head(const compute::Tensor& rows, const compute::RowRun& run,
                        const compute::Neighbourhood& near, int head,
                        const compute::Tensor& result) {
  const int width = near.width_of(rows);
  const int size = width / near.heads;
  const int stride = stride_of(rows.columns);
  const int keys = stride_of(run.rows);
  const float* queries = row_of(rows, run.first_row) + head * size;
  const float* values = queries + 2 * width;
  std::vector<float> turned_keys(static_cast<std::size_t>(size) * keys);
  for (int key = 0; key < run.rows; ++key) {
    for (int i = 0; i < size; ++i) turned_keys[i * keys + key] = queries[key * stride + width + i];
  }

  std::vector<float> tile(static_cast<std::size_t>(tile_rows) * keys);
  for (int top = 0; top < run.rows; top += tile_rows) {
    const int count = std::min(tile_rows, run.rows - top);
    multiply_rows(Product<float>{queries + top * stride, stride, turned_keys.data(), keys, size,
                                 tile.data(), keys, false, turned_keys.data()},
                  count, keys);
    for (int row = top; row < top + count; ++row) {
      float* scores = &tile[(row - top) * keys];
      const float* added = row_of(rows, run.first_row + row) + 3 * width + head * near.offsets();
      float* weights = row_of(result, run.first_row + row) + width + head * near.offsets();
      const int first = row - near.reach;
      const auto is_key = [&](int offset) {
        return first + offset >= 0 && first + offset < run.rows;
      };
      for (int offset = 0; offset < near.offsets(); ++offset) {
        if (is_key(offset)) scores[first + offset] += added[offset];
      }
      softmax(scores, run.rows, 1 / std::sqrt(static_cast<float>(size)));
      for (int offset = 0; offset < near.offsets(); ++offset)
        weights[offset] = is_key(offset) ? scores[first + offset] : 0;
    }
    multiply_rows(Product<float>{tile.data(), keys, values, stride, run.rows,
                                 row_of(result, run.first_row + top) + head * size,
                                 stride_of(result.columns), false, values},
                  count, size);
  }
}
