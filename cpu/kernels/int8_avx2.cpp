#include <immintrin.h>

#include "cpu/kernels/int8_tile.hpp"

namespace troupe::cpu {
namespace {

struct Avx2 {
  using Vector = __m256i;
  static constexpr int rows = 4;
  static constexpr int vectors = 2;

  static Vector broadcast(std::int32_t four) { return _mm256_set1_epi32(four); }
  static Vector add_pairs(Vector sums, Vector inputs, Vector weights) {
    return _mm256_add_epi32(sums, _mm256_madd_epi16(inputs, weights));
  }
};

struct Avx2InTwos : Avx2 {
  static constexpr int narrow_products = 2;

  static Vector add_dots(Vector sums, Vector inputs, Vector weights) {
    return add_pairs(sums, _mm256_maddubs_epi16(inputs, weights), _mm256_set1_epi16(1));
  }
};

struct Avx2InFours : Avx2 {
  static Vector add_narrow_dots(Vector sums, const Vector* inputs, Vector weights, Vector next) {
    const Vector fours = _mm256_add_epi16(_mm256_maddubs_epi16(inputs[0], weights),
                                          _mm256_maddubs_epi16(inputs[1], next));
    return add_pairs(sums, fours, _mm256_set1_epi16(1));
  }
};

const Int8Kernel int8_avx2_in_twos = kernel_of<Avx2InTwos>();

}  // namespace

const Int8Kernel int8_avx2 = kernel_of<Avx2InFours>(&int8_avx2_in_twos);

}  // namespace troupe::cpu
