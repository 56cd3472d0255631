// Attention over a short sequence with no cache. Part of float_kernels.cpp.

/// `scores` has room for whole vectors.
void softmax(float* scores, int count, float scale) {
  Vector highest = all(minus_infinity);
  for (int i = 0; i < count; i += lanes)
    highest = hn::Max(highest, first_lanes(count - i, load(scores + i), highest));
  highest = all(highest_of(highest));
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

/// At least `count` elements that start a cache line, and stay the calling thread's own.
template <class Element>
Element* aligned_in(std::vector<Element>& scratch, std::size_t count) {
  std::size_t room = (count + 64) * sizeof(Element);
  if (scratch.size() < count + 64) scratch.resize(count + 64);
  void* start = scratch.data();
  return static_cast<Element*>(std::align(64, count * sizeof(Element), start, room));
}

/// Copies `count` keys of `size` values, so that a row holds one value of every key, and zeros up
/// to whole vectors. A product with queries can then run along the keys.
void transpose_keys(const float* keys, int stride, int count, int size, float* transposed) {
  const int padded = stride_of(count);
  // A few keys at a time, since rows whose stride is a power of two share a few sets of the cache.
  constexpr int block = 4;
  int key = 0;
  for (; key + block <= count; key += block) {
    for (int i = 0; i < size; ++i) {
      for (int k = key; k < key + block; ++k) transposed[i * padded + k] = keys[k * stride + i];
    }
  }
  for (int i = 0; i < size; ++i) {
    for (int k = key; k < padded; ++k)
      transposed[i * padded + k] = k < count ? keys[k * stride + i] : 0;
  }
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
  transpose_keys(queries + width, stride, run.rows, size, turned_keys.data());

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
