#pragma once

#include <chrono>
#include <functional>
#include <random>
#include <span>
#include <vector>

namespace troupe::bench {

inline double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Normal values of this deviation. Tensor cores are faster on zeros, so all inputs are noise.
inline void fill_with_noise(std::span<float> values, float deviation, std::size_t first = 0) {
  static const std::vector<float> table = [] {
    std::vector<float> noise(65'521);  // A prime, so that rows differ.
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    for (float& value : noise) value = normal(random);
    return noise;
  }();
  std::size_t at = first % table.size();
  for (float& value : values) {
    value = deviation * table[at];
    if (++at == table.size()) at = 0;
  }
}

}  // namespace troupe::bench
