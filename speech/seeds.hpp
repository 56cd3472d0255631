#pragma once

#include <cstdint>
#include <initializer_list>

namespace troupe::speech {

/// A number in [0, 1) that depends on these values alone, mixed as in SplitMix64.
inline float uniform_from(std::initializer_list<std::uint64_t> values) {
  std::uint64_t state = 0;
  for (const std::uint64_t value : values) {
    state += value + 0x9E3779B97F4A7C15U;
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9U;
    state = (state ^ (state >> 27)) * 0x94D049BB133111EBU;
    state ^= state >> 31;
  }
  return static_cast<float>(state >> 40) * 0x1p-24F;
}

}  // namespace troupe::speech
