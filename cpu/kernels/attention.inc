// Attention over the pages of one head. Part of float_kernels.cpp.

using compute::page_positions;

template <class Element>
HWY_INLINE Element* in_page(std::byte* start, const HeadPages& head, int position) {
  return reinterpret_cast<Element*>(start +
                                    head.table[position / page_positions] * head.page_bytes);
}

/// The page to prefetch: the next one of `start`, or after its last, the first one of `then`.
template <class Element>
HWY_INLINE Element* page_after(std::byte* start, std::byte* then, const HeadPages& head,
                               int position, int keys) {
  const int next = position + page_positions;
  return next < keys ? in_page<Element>(start, head, next) : in_page<Element>(then, head, 0);
}

template <class Element, class Tag>
void store_as(Tag tag, const float* keys, const float* values, int stride, int count, int position,
              const HeadPages& head) {
  constexpr int width = static_cast<int>(hn::MaxLanes(Tag()));
  const int size = head.size;
  const int slot = position % page_positions;
  Element* key_slots = in_page<Element>(head.keys, head, position) + slot;
  Element* value_slots = in_page<Element>(head.values, head, position) + slot * size;
  for (int row = 0; row < count; ++row, keys += stride, values += stride) {
    // Prefetches the next head's part of these rows, and of the page.
    fetch(keys + size, sizeof(float) * size);
    fetch(values + size, sizeof(float) * size);
    fetch(value_slots + (page_positions + row) * size - slot * size, sizeof(Element) * size);
    fetch(value_slots + (2 * page_positions + row) * size, sizeof(Element) * size);
    for (int i = 0; i < size; i += width) {
      save(tag, load(tag, values + i), value_slots + row * size + i);
      Element key[width];
      save(tag, load(tag, keys + i), key);
      for (int lane = 0; lane < width; ++lane) {
        key_slots[(i + lane) * page_positions + row] = key[lane];
      }
    }
  }
}

void store(const float* keys, const float* values, int stride, int count, int position,
           const HeadPages& head) {
  const auto in_steps_of = [&](auto tag) HWY_ATTR {
    if (head.half)
      return store_as<hwy::float16_t>(tag, keys, values, stride, count, position, head);
    store_as<float>(tag, keys, values, stride, count, position, head);
  };
  head.size % lanes == 0 ? in_steps_of(floats) : in_steps_of(OneFloat());
}

/// Turns a row's dot products into weights, zero from `keys` up to `length`, and returns their sum.
HWY_INLINE float weigh(float* scores, int keys, int length, const HeadPages& head) {
  const Vector scale = all(1 / std::sqrt(static_cast<float>(head.size)));
  Vector highest = all(minus_infinity);
  for (int start = 0; start < keys; start += page_positions) {
    const float* biases = in_page<float>(head.biases, head, start);
    for (int i = start; i < std::min(keys, start + page_positions); i += lanes) {
      const Vector score = hn::MulAdd(load(scores + i), scale, load(biases + (i - start)));
      highest = hn::Max(highest, first_lanes(keys - i, score, highest));
      save(score, scores + i);
    }
  }
  highest = all(highest_of(highest));
  Vector sum = all(0);
  int i = 0;
  for (; i < keys; i += lanes) {
    const Vector weight =
        first_lanes(keys - i, exponential(hn::Sub(load(scores + i), highest)), all(0));
    sum = hn::Add(sum, weight);
    save(weight, scores + i);
  }
  if (i < length) std::fill(scores + i, scores + length, 0.0F);
  return sum_of(sum);
}

/// The weights of one tile of rows; only that much of the score matrix ever exists.
struct WeightTile {
  float* weights;
  int stride;
  int rows;
  int keys;  ///< How many keys the last row attends to.
  float sums[tile_rows];
};

template <class Element>
HWY_INLINE WeightTile weigh_tile(const Queries& queries, int first, const HeadPages& head) {
  const auto keys_of = [&](int row) { return queries.keys + (queries.causal ? first + row : 0); };
  WeightTile tile{};
  tile.rows = std::min(tile_rows, queries.count - first);
  tile.keys = keys_of(tile.rows - 1);
  // The extra vector keeps the rows out of one another's cache sets.
  tile.stride = round_up(tile.keys, page_positions) + widest_vector;
  thread_local std::vector<float> scratch;
  const std::size_t room = tile_rows * tile.stride + widest_vector;
  if (scratch.size() < room) scratch.resize(room);
  const auto misalignment = reinterpret_cast<std::uintptr_t>(scratch.data()) / sizeof(float);
  tile.weights = scratch.data() + widest_vector - misalignment % widest_vector;

  for (int start = 0; start < tile.keys; start += page_positions) {
    multiply_rows(
        Product<Element>{queries.rows + first * queries.stride, queries.stride,
                         in_page<Element>(head.keys, head, start), page_positions, head.size,
                         tile.weights + start, tile.stride, false,
                         page_after<Element>(head.keys, head.values, head, start, tile.keys)},
        tile.rows, std::min(page_positions, round_up(tile.keys - start, lanes)));
  }
  for (int row = 0; row < tile.rows; ++row) {
    float* scores = tile.weights + row * tile.stride;
    // Their weights become too small to change a sum.
    const int hidden = queries.window > 0 ? std::max(0, keys_of(row) - queries.window) : 0;
    std::fill_n(scores, hidden, minus_infinity);
    tile.sums[row] = weigh(scores, keys_of(row), tile.keys, head);
  }
  return tile;
}

HWY_INLINE void divide(const float* values, int count, float divisor, float* results) {
  const float inverse = 1 / divisor;
  for (int i = 0; i < count; ++i) results[i] = values[i] * inverse;
}

template <class Element>
void attend_as(const Queries& queries, const HeadPages& head) {
  for (int first = 0; first < queries.count; first += tile_rows) {
    const WeightTile tile = weigh_tile<Element>(queries, first, head);
    float* results = queries.results + first * queries.result_stride;
    for (int start = 0; start < tile.keys; start += page_positions) {
      multiply_rows(
          Product<Element>{tile.weights + start, tile.stride,
                           in_page<Element>(head.values, head, start), head.size,
                           std::min(page_positions, tile.keys - start), results,
                           queries.result_stride, start > 0,
                           page_after<Element>(head.values, head.keys, head, start, tile.keys)},
          tile.rows, head.size);
    }
    for (int row = 0; row < tile.rows; ++row, results += queries.result_stride) {
      divide(results, head.size, tile.sums[row], results);
    }
  }
}

void attend(const Queries& queries, const HeadPages& head) {
  (head.half ? attend_as<hwy::float16_t> : attend_as<float>)(queries, head);
}

void attention_weights(const Queries& queries, const HeadPages& head) {
  for (int first = 0; first < queries.count; first += tile_rows) {
    const WeightTile tile = head.half ? weigh_tile<hwy::float16_t>(queries, first, head)
                                      : weigh_tile<float>(queries, first, head);
    for (int row = 0; row < tile.rows; ++row) {
      divide(tile.weights + row * tile.stride, tile.keys, tile.sums[row],
             queries.results + (first + row) * queries.result_stride);
    }
  }
}
