// Attention in 16-bit integers, whose products run twice as fast as float32's. The head is first
// copied out of its float16 pages, so it pays only for many rows. Part of float_kernels.cpp.

static_assert(page_positions == panel_columns, "a page of keys is one panel");

// The largest integers that keep every sum within 31 bits: 64 x 4095 x 8191, and 2^19 x 4095.
constexpr int query_limit = 4095;
constexpr int key_limit = 8191;
constexpr int value_limit = 4095;
constexpr int weight_limit = 32767;
constexpr int weight_sum_limit = 1 << 19;

constexpr int pairs_in_page = page_positions / 2 * panel_columns;

/// The keys or the values of a head: on each page, 64 lines of 64 numbers.
struct HeadLines {
  std::byte* start;
  const HeadPages& head;
  int keys;
  bool line_is_position;

  /// Gives zeros past the last position, where a page's contents are undefined.
  HWY_INLINE Vector at(int first_position, int line, int column) const {
    const int left = keys - first_position;
    if (line_is_position && line >= left) return all(0);
    const auto* page = in_page<hwy::float16_t>(start, head, first_position);
    const Vector numbers = load(floats, page + line * panel_columns + column);
    return line_is_position ? numbers : first_lanes(std::max(0, left - column), numbers, all(0));
  }

  float step(int limit) const {
    Vector highest = all(0);
    for (int first = 0; first < keys; first += page_positions) {
      for (int line = 0; line < page_positions; ++line) {
        Vector in_line = all(0);
        for (int column = 0; column < panel_columns; column += lanes)
          in_line = hn::Max(in_line, hn::Abs(at(first, line, column)));
        highest = hn::Max(highest, in_line);
      }
    }
    return step_for(highest_of(highest), limit);
  }

  /// Pairs the lines, into panels of `pages_in_panel` pages. Returns the step.
  float pack(int limit, int pages_in_panel, int strip_columns, std::int32_t* panels) const {
    const float unit = step(limit);
    const Vector inverse = all(1 / unit);
    const int depth = pages_in_panel * page_positions / 2;
    for (int page = 0; page * page_positions < keys; ++page) {
      for (int column = 0; column < panel_columns; column += lanes) {
        const int in_strip = column % strip_columns;
        std::int32_t* to = panels + (page - page % pages_in_panel) * pairs_in_page +
                           (column - in_strip) * depth + in_strip +
                           page % pages_in_panel * page_positions / 2 * strip_columns;
        for (int line = 0; line < page_positions; line += 2, to += strip_columns) {
          const auto low =
              hn::NearestInt(hn::Mul(at(page * page_positions, line, column), inverse));
          const auto high =
              hn::NearestInt(hn::Mul(at(page * page_positions, line + 1, column), inverse));
          hn::StoreU(hn::Or(hn::And(low, hn::Set(integers, 0xFFFF)), hn::ShiftLeft<16>(high)),
                     integers, to);
        }
      }
    }
    return unit;
  }
};

/// Turns one row of each page's tile of dot products into whole weights, and returns their sum
/// before rounding. `scores` is room for `length` numbers.
HWY_INLINE float weigh_in_steps(const std::int32_t* dots, float unit, const float* biases,
                                int length, float* scores, std::int16_t* weights) {
  Vector highest = all(minus_infinity);
  for (int first = 0; first < length;
       first += page_positions, dots += rows_per_tile * panel_columns) {
    Vector in_page = all(minus_infinity);
    for (int i = 0; i < page_positions; i += lanes) {
      const Vector dot = hn::ConvertTo(floats, hn::LoadU(integers, dots + i));
      const Vector score = hn::MulAdd(dot, all(unit), load(biases + first + i));
      in_page = hn::Max(in_page, score);
      save(score, scores + first + i);
    }
    highest = hn::Max(highest, in_page);
  }
  highest = all(highest_of(highest));
  Vector sums = all(0);
  for (int i = 0; i < length; i += lanes) {
    const Vector weight = exponential(hn::Sub(load(scores + i), highest));
    sums = hn::Add(sums, weight);
    save(weight, scores + i);
  }
  const float sum = sum_of(sums);
  const float steps =
      std::min<float>(weight_limit, static_cast<float>(weight_sum_limit - length) / sum);
  round_to_steps(scores, length, {1 / steps, 0}, weights);
  return sum * steps;
}

void attend_int16(const Queries& queries, const HeadPages& head, const Int8Kernel& kernel) {
  constexpr int size = panel_columns;
  const int pages = divide_up(queries.keys, page_positions);
  const int length = pages * page_positions;
  thread_local std::vector<std::int32_t> wide_scratch;
  thread_local std::vector<std::int16_t> narrow_scratch;
  thread_local std::vector<float> float_scratch;
  std::int32_t* keys = aligned_in(wide_scratch, 2 * pages * pairs_in_page + rows_per_tile * length);
  std::int32_t* values = keys + pages * pairs_in_page;
  std::int32_t* sums = values + pages * pairs_in_page;
  std::int16_t* rows = aligned_in(narrow_scratch, rows_per_tile * length);
  float* biases = aligned_in(float_scratch, 2 * length);
  const auto multiply = [&](int depth, int count, const std::int32_t* panel, std::int32_t* tile) {
    kernel.multiply_pairs(reinterpret_cast<const std::uint8_t*>(rows), 2 * depth, count,
                          reinterpret_cast<const std::int8_t*>(panel), tile, {});
  };

  const int strip = kernel.strip_columns;
  const float key_step =
      HeadLines{head.keys, head, queries.keys, false}.pack(key_limit, 1, strip, keys);
  const float value_step =
      HeadLines{head.values, head, queries.keys, true}.pack(value_limit, pages, strip, values);
  for (int first = 0; first < length; first += page_positions)
    std::copy_n(in_page<float>(head.biases, head, first), page_positions, biases + first);
  std::fill(biases + queries.keys, biases + length, minus_infinity);

  for (int first = 0; first < queries.count; first += rows_per_tile) {
    const int count = std::min(rows_per_tile, queries.count - first);
    float units[rows_per_tile];
    for (int row = 0; row < count; ++row) {
      const float* query = queries.rows + (first + row) * queries.stride;
      const auto [lowest, highest] = range_of(query, size);
      const float step = step_for(std::max(highest, -lowest), query_limit);
      round_to_steps(query, size, {step, 0}, rows + row * size);
      units[row] = step * key_step / std::sqrt(static_cast<float>(size));
    }
    for (int page = 0; page < pages; ++page)
      multiply(size, count, keys + page * pairs_in_page, sums + page * rows_per_tile * size);
    for (int row = 0; row < count; ++row) {
      units[row] = value_step / weigh_in_steps(sums + row * size, units[row], biases, length,
                                               biases + length, rows + row * length);
    }
    multiply(length, count, values, sums);
    for (int row = 0; row < count; ++row) {
      float* results = queries.results + (first + row) * queries.result_stride;
      for (int i = 0; i < size; i += lanes) {
        const Vector sum = hn::ConvertTo(floats, hn::LoadU(integers, sums + row * size + i));
        save(hn::Mul(sum, all(units[row])), results + i);
      }
    }
  }
}
