#include "hub/files/weight_checks.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace troupe::hub {
namespace {

/// Shorter runs of zeros are never taken for damage.
constexpr std::size_t least_zero_run = 1024;
/// So many values with no zero among them do not occur by chance in a pruned matrix.
constexpr std::size_t least_dense_run = 64;
/// A matrix with no more rows or columns is a low-rank addition or a small table.
constexpr std::size_t thin_matrix = 32;
constexpr std::size_t scanned_at_once = 16384;

/// Biases and thin matrices start as zeros, and stay so if training leaves them alone. A norm's
/// gains and a layer's matrix never do.
bool may_be_all_zeros(const std::string& name, std::size_t rows, std::size_t row_size) {
  if (row_size == 1) return !name.ends_with(".weight") && !name.ends_with(".gamma");
  return std::min(rows, row_size) <= thin_matrix;
}

/// Consecutive values that are all zero, or of which none is.
struct Run {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_zero = false;

  std::size_t size() const { return end - begin; }
};

/// Whether two neighbouring runs are dense values and more than a row of zeros that meet in the
/// middle of a row. Damage falls anywhere in a file, and nothing that training does looks like it.
bool is_edge_of_hole(const Run& first, const Run& second, std::size_t row_size) {
  const Run& zeros = first.is_zero ? first : second;
  const Run& values = first.is_zero ? second : first;
  return second.begin % row_size != 0 && zeros.size() >= std::max(least_zero_run, row_size + 1) &&
         values.size() >= least_dense_run;
}

}  // namespace

WeightScan scan_weights(std::span<const float> values) {
  WeightScan scan;
  for (std::size_t at = 0; at < values.size(); at += least_zero_run) {
    // This loop has no branch and no early exit, so that it is vectorised.
    std::uint32_t faults = 0;
    std::uint32_t any_bits = 0;
    for (const float value : values.subspan(at, std::min(least_zero_run, values.size() - at))) {
      const auto bits = std::bit_cast<std::uint32_t>(value);
      faults |= (bits & float_exponent) == float_exponent ? ~0U : 0U;
      any_bits |= bits;
    }
    scan.all_finite = scan.all_finite && faults == 0;
    scan.has_zero_run = scan.has_zero_run || any_bits == 0;
  }
  return scan;
}

std::optional<std::string> unwritten_part(const std::string& name,
                                          const std::vector<std::int64_t>& shape,
                                          const TensorReader& read) {
  const std::size_t count =
      std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
  if (shape.empty() || count == 0) return std::nullopt;
  const std::size_t rows = shape.front();
  const std::size_t row_size = count / rows;
  const auto fault = [&](const std::string& zeros) {
    return "tensor " + name + " " + zeros +
           ", so the file was not written in full; download or copy it again";
  };

  Run previous;
  Run current;
  const auto hole = [&] {
    const Run& zeros = current.is_zero ? current : previous;
    return fault("has " + std::to_string(zeros.size()) + " zeros from element " +
                 std::to_string(zeros.begin));
  };
  std::vector<float> block;
  while (current.end < count) {
    block.resize(std::min(scanned_at_once, count - current.end));
    read(current.end, block);
    for (const float value : block) {
      const bool is_zero = std::bit_cast<std::uint32_t>(value) == 0;
      if (is_zero != current.is_zero) {
        if (is_edge_of_hole(previous, current, row_size)) return hole();
        previous = std::exchange(current, {current.end, current.end, is_zero});
      }
      ++current.end;
    }
  }
  if (is_edge_of_hole(previous, current, row_size)) return hole();
  if (current.is_zero && current.size() == count && !may_be_all_zeros(name, rows, row_size))
    return fault("is all zeros");
  return std::nullopt;
}

std::optional<std::string> fault_in(const TensorMap& tensors) {
  if (tensors.empty()) return "it has no weights in float32";
  for (const auto& [name, tensor] : tensors) {
    const std::span values(tensor.values);
    double count = 1;
    for (const std::int64_t size : tensor.shape) {
      if (size < 0) return "the tensor " + name + " has a negative size";
      count *= static_cast<double>(size);
    }
    if (count != static_cast<double>(values.size()))
      return "the tensor " + name + " lacks values, or has too many";
    const WeightScan scan = scan_weights(values);
    if (!scan.all_finite) return "the tensor " + name + " has values that are not numbers";
    if (!scan.has_zero_run) continue;
    const auto read = [values](std::size_t first, std::span<float> part) {
      std::ranges::copy(values.subspan(first, part.size()), part.begin());
    };
    if (auto fault = unwritten_part(name, tensor.shape, read)) return fault;
  }
  return std::nullopt;
}

}  // namespace troupe::hub
