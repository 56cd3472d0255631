#pragma once

#include <cstdint>

// The integer products, for which Highway has no operation. Their sums are exact.
namespace troupe::cpu {

inline constexpr int rows_per_tile = 12;       ///< A multiple of every vector kernel's rows.
inline constexpr int most_rows_per_tile = 32;  ///< What a matrix unit takes.
inline constexpr int narrow_sum_limit = 128;   ///< 255 times as much fits 16 bits.

/// Weights that are needed soon, to be fetched at an even pace during a product. With none, the
/// product fetches its own, just ahead of their use.
struct Lookahead {
  const std::int8_t* from = nullptr;
  int bytes = 0;
};

/// Multiplies `count` rows of `depth` bytes by one panel, into a tile of 64 columns.
using Int8Product = void(const std::uint8_t* rows, int depth, int count, const std::int8_t* panel,
                         std::int32_t* tile, Lookahead ahead);

struct Int8Kernel {
  Int8Product* multiply_panel;
  /// A panel is stored in strips of this many outputs. A strip holds the first four inputs of each
  /// of its outputs, then the next four, and so on.
  int strip_columns;
  /// How many products it sums in 16 bits, if any. Two are neighbours. Four are those of inputs 0,
  /// 1, 4 and 5 of every eight, or of 2, 3, 6 and 7. Of the weights in such a sum, those of one
  /// sign may total `narrow_sum_limit`.
  int narrow_products = 0;
  /// `multiply_panel` for signed 16-bit numbers, in groups of two inputs rather than four; `depth`
  /// is still in bytes. Null where it would be no faster than float32.
  Int8Product* multiply_pairs = nullptr;
  /// It takes the rows' bytes as signed, for want of an instruction that mixes the two kinds.
  bool signed_rows = false;
  int tile_rows = rows_per_tile;      ///< The best `count` for `multiply_panel`, and the most.
  const Int8Kernel* finer = nullptr;  ///< A slower one with fewer `narrow_products`.
};

extern const Int8Kernel int8_portable;
#ifdef __x86_64__
extern const Int8Kernel int8_ssse3;
extern const Int8Kernel int8_avx2;
extern const Int8Kernel int8_avx_vnni;
extern const Int8Kernel int8_avx512_vnni;
/// Asks Linux for the matrix registers, for the whole process. Null if there are none to be had.
const Int8Kernel* int8_amx();
#elif defined(__aarch64__)
extern const Int8Kernel int8_neon_dot;
#endif

}  // namespace troupe::cpu
