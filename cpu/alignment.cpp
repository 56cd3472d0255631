#include <cmath>

#include "compute/median.hpp"
#include "compute/packing.hpp"
#include "cpu/common_backend.hpp"

namespace troupe::cpu {
namespace {

using compute::median_reach;
using compute::weight_gain;

void add_sequence(const Tensor& weights, const compute::PackedSequence& sequence,
                  const Tensor& sum) {
  const int columns = sequence.keys;
  const int end = sequence.first_row + sequence.rows;
  const auto count = static_cast<float>(sequence.rows);
  std::vector<float> mean(columns);
  std::vector<float> scale(columns);
  for (int row = sequence.first_row; row < end; ++row) {
    const float* own = row_of(weights, row);
    for (int i = 0; i < columns; ++i) mean[i] += own[i] * (weight_gain / count);
  }
  for (int row = sequence.first_row; row < end; ++row) {
    const float* own = row_of(weights, row);
    for (int i = 0; i < columns; ++i) {
      const float deviation = own[i] * weight_gain - mean[i];
      scale[i] += deviation * deviation;
    }
  }
  for (float& value : scale) value = value > 0 ? 1 / std::sqrt(value / count) : 0;

  std::vector<float> with_margins(columns + 2 * median_reach);
  float* standard = &with_margins[median_reach];
  for (int row = sequence.first_row; row < end; ++row) {
    const float* own = row_of(weights, row);
    for (int i = 0; i < columns; ++i) standard[i] = (own[i] * weight_gain - mean[i]) * scale[i];
    for (int i = 1; i <= median_reach; ++i) {
      for (const int margin : {-i, columns - 1 + i})
        standard[margin] = standard[compute::mirrored(margin, columns)];
    }
    float* total = row_of(sum, row);
    for (int i = 0; i < columns; ++i) total[i] += compute::median_of_seven(&with_margins[i]);
  }
}

}  // namespace

void CommonBackend::add_alignment(const Tensor& weights, const compute::Packing& packing,
                                  Tensor& sum) {
  const auto sequences = compute::host_sequences(packing);
  workspace_.pool.run(static_cast<int>(sequences.size()),
                      [&](int i) { add_sequence(weights, sequences[i], sum); });
}

}  // namespace troupe::cpu
