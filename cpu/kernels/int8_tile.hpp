#pragma once

#include <cstddef>
#include <cstring>

#include "cpu/kernels/int8_kernels.hpp"

// Each file that includes this is compiled for one instruction set, so nothing here may be an
// inline function that the linker could share with code for another.
namespace troupe::cpu {

/// The loops around one instruction set's dot product. `Set` has a `Vector` of 32-bit lanes, the
/// `rows` and `vectors` of a tile, `broadcast`, `add_dots` or `add_narrow_dots`, and with `Pairs`,
/// `add_pairs`.
template <class Set, bool Pairs = false>
struct Int8Tiles {
  using Vector = typename Set::Vector;
  static constexpr int lanes = sizeof(Vector) / sizeof(std::int32_t);
  static constexpr int strip_columns = Set::vectors * lanes;
  static constexpr int tile_columns = 64;
  static constexpr int fetch_ahead = 4096;  // Bytes: the hardware stops at each memory page.
  static constexpr bool narrow = !Pairs && requires { Set::add_narrow_dots; };
  static constexpr int fours = narrow ? 2 : 1;  // Groups of four bytes that one step takes.
  static constexpr int step = 4 * fours;

  static Vector add(Vector sums, const Vector* inputs, const Vector* weights) {
    if constexpr (Pairs) {
      return Set::add_pairs(sums, *inputs, *weights);
    } else if constexpr (narrow) {
      return Set::add_narrow_dots(sums, inputs, *weights, weights[Set::vectors]);
    } else {
      return Set::add_dots(sums, *inputs, *weights);
    }
  }

  /// If `Paced`, each step fetches at `ahead`, and moves it on by `pace`.
  template <bool Paced, int Rows = Set::rows>
  static void multiply_strip(const std::uint8_t* rows, std::ptrdiff_t depth, int count,
                             const std::int8_t* strip, std::int32_t* tile, const std::int8_t* ahead,
                             std::ptrdiff_t pace) {
    if constexpr (Rows > 1) {
      if (count < Rows)
        return multiply_strip<Paced, Rows - 1>(rows, depth, count, strip, tile, ahead, pace);
    }
    Vector sums[Rows][Set::vectors];
#pragma GCC unroll 32
    for (int at = 0; at < Rows * Set::vectors; ++at) {
      sums[at / Set::vectors][at % Set::vectors] = Set::broadcast(0);
    }
    for (std::ptrdiff_t k = 0; k < depth; k += step, strip += step * strip_columns, ahead += pace) {
      if constexpr (Paced) __builtin_prefetch(ahead, 0, 2);
#pragma GCC unroll 4
      for (int line = 0; line < step * strip_columns && !Pairs && !Paced; line += 64)
        __builtin_prefetch(strip + fetch_ahead + line, 0, 2);
      Vector weights[fours * Set::vectors];
#pragma GCC unroll 8
      for (int v = 0; v < fours * Set::vectors; ++v)
        weights[v] = reinterpret_cast<const Vector*>(strip)[v];
#pragma GCC unroll 8
      for (int row = 0; row < Rows; ++row) {
        Vector inputs[fours];
#pragma GCC unroll 2
        for (int i = 0; i < fours; ++i) {
          std::int32_t four = 0;
          std::memcpy(&four, rows + row * depth + k + i * sizeof four, sizeof four);
          inputs[i] = Set::broadcast(four);
        }
#pragma GCC unroll 8
        for (int v = 0; v < Set::vectors; ++v) {
          sums[row][v] = add(sums[row][v], inputs, weights + v);
        }
      }
    }
#pragma GCC unroll 32
    for (int at = 0; at < Rows * Set::vectors; ++at) {
      reinterpret_cast<Vector*>(tile + at / Set::vectors * tile_columns)[at % Set::vectors] =
          sums[at / Set::vectors][at % Set::vectors];
    }
  }

  static void multiply_panel(const std::uint8_t* rows, int depth, int count,
                             const std::int8_t* panel, std::int32_t* tile, Lookahead ahead) {
    const int passes = tile_columns / strip_columns * ((count + Set::rows - 1) / Set::rows);
    const int steps = depth / step;
    const int needed_pace = (ahead.bytes + passes * steps - 1) / (passes * steps);
    // With few rows, one line at each step could not keep up.
    const bool is_paced = !Pairs && ahead.from != nullptr && needed_pace <= 64;
    const int pace = is_paced ? needed_pace : 0;
    const auto multiply = is_paced ? multiply_strip<!Pairs> : multiply_strip<false>;
    for (int column = 0; column < tile_columns; column += strip_columns) {
      for (int row = 0; row < count; row += Set::rows, ahead.from += pace * steps) {
        multiply(rows + row * depth, depth, count - row, panel + column * depth,
                 tile + row * tile_columns + column, ahead.from, pace);
      }
    }
  }
};

template <class Set>
consteval Int8Kernel kernel_of(const Int8Kernel* finer = nullptr) {
  Int8Kernel kernel{Int8Tiles<Set>::multiply_panel, Int8Tiles<Set>::strip_columns,
                    Int8Tiles<Set>::narrow ? 4 : 0};
  kernel.finer = finer;
  if constexpr (requires { Set::narrow_products; }) kernel.narrow_products = Set::narrow_products;
  if constexpr (requires { Set::add_pairs; })
    kernel.multiply_pairs = Int8Tiles<Set, true>::multiply_panel;
  if constexpr (requires { Set::signed_rows; }) kernel.signed_rows = Set::signed_rows;
  return kernel;
}

}  // namespace troupe::cpu
