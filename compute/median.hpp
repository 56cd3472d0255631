#pragma once

#include "compute/records.hpp"

#ifdef __CUDACC__
#define TROUPE_ON_ANY_DEVICE __host__ __device__
#else
#define TROUPE_ON_ANY_DEVICE
#endif

namespace troupe::compute {

/// A sorting network, less the steps that cannot move the middle value. It has no branch, so a loop
/// around it vectorises.
TROUPE_ON_ANY_DEVICE inline float median_of_seven(const float* values) {
  static_assert(2 * median_reach + 1 == 7);
  float v[7] = {values[0], values[1], values[2], values[3], values[4], values[5], values[6]};
  const auto sort = [&v](int i, int j) {
    const float first = v[i];
    const float second = v[j];
    v[i] = first < second ? first : second;
    v[j] = first > second ? first : second;
  };
  sort(0, 5), sort(0, 3), sort(1, 6), sort(2, 4), sort(0, 1), sort(3, 5), sort(2, 6);
  sort(2, 3), sort(3, 6), sort(4, 5), sort(1, 4), sort(1, 3), sort(3, 4);
  return v[3];
}

/// A column up to `median_reach` beyond either end, reflected there.
TROUPE_ON_ANY_DEVICE inline int mirrored(int column, int columns) {
  const int last = columns - 1;
  if (column < 0) return -column < last ? -column : last;
  if (column > last) return column < 2 * last ? 2 * last - column : 0;
  return column;
}

/// Attention weights are scaled by this first, since their squares could otherwise be denormal.
inline constexpr float weight_gain = 1e15F;

}  // namespace troupe::compute
