// The float product under linear layers and attention. Part of float_kernels.cpp.

// A tile's sums take three quarters of the registers; the rest hold one row of the right factor.
constexpr int tile_rows = 6;
constexpr int tile_vectors = lanes == 16 ? 4 : 2;

/// result (+)= left x right, where left has `depth` columns.
template <class Element>
struct Product {
  const float* left;
  int left_stride;
  const Element* right;
  int right_stride;
  int depth;
  float* result;
  int result_stride;
  bool add;
  /// The next product's right factor, to fetch meanwhile: hardware cannot guess the next page.
  /// If it is `right` itself, nothing is fetched.
  const Element* upcoming;
};

template <int Rows, int Vectors, class Tag, class Element>
HWY_INLINE void multiply_tile(Tag tag, const Product<Element>& product, int column) {
  constexpr int width = static_cast<int>(hn::MaxLanes(Tag()));
  float* result = product.result + column;
  hn::Vec<Tag> sums[Rows][Vectors];
#pragma GCC unroll 32
  for (int at = 0; at < Rows * Vectors; ++at) {
    const float* old = result + at / Vectors * product.result_stride + at % Vectors * width;
    sums[at / Vectors][at % Vectors] = product.add ? load(tag, old) : hn::Zero(tag);
  }
  const Element* right = product.right + column;
  const std::ptrdiff_t ahead = product.upcoming - product.right;
  for (std::ptrdiff_t k = 0; k < product.depth; ++k, right += product.right_stride) {
#pragma GCC unroll 8
    for (int i = 0; i < Vectors * width && ahead != 0; i += 64 / sizeof(Element))
      fetch(right + ahead + i);
    hn::Vec<Tag> factors[Vectors];
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) factors[v] = load(tag, right + v * width);
#pragma GCC unroll 8
    for (int row = 0; row < Rows; ++row) {
      const auto left = hn::Set(tag, product.left[row * product.left_stride + k]);
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) sums[row][v] = hn::MulAdd(left, factors[v], sums[row][v]);
    }
  }
#pragma GCC unroll 32
  for (int at = 0; at < Rows * Vectors; ++at) {
    save(tag, sums[at / Vectors][at % Vectors],
         result + at / Vectors * product.result_stride + at % Vectors * width);
  }
}

/// Multiplies at most `tile_rows` rows, for `columns` columns.
template <int Rows = tile_rows, class Element>
void multiply_rows(const Product<Element> product, int rows, int columns) {
  if constexpr (Rows > 1) {
    if (rows < Rows) return multiply_rows<Rows - 1>(product, rows, columns);
  }
  // A single row leaves registers free, and needs more independent sums to keep the core busy.
  constexpr int vectors = Rows == 1 ? std::min(8, panel_columns / lanes) : tile_vectors;
  int column = 0;
  for (; column + vectors * lanes <= columns; column += vectors * lanes) {
    multiply_tile<Rows, vectors>(floats, product, column);
  }
  for (; column + lanes <= columns; column += lanes)
    multiply_tile<Rows, 1>(floats, product, column);
  for (; column < columns; ++column) multiply_tile<Rows, 1>(OneFloat(), product, column);
}
