#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compute/backend.hpp"

namespace troupe::compute {

/// Collects a batch's sequences, in the order of their rows.
class PackingBuilder {
 public:
  void add(int rows, int keys, std::span<const std::int32_t> pages);
  Packing upload(Backend& backend) const;

 private:
  std::vector<std::int32_t> sequences_;
  std::vector<std::int32_t> pages_;
  int rows_ = 0;
  int most_rows_ = 0;
  int most_keys_ = 0;
  int end_page_ = 0;
};

Runs upload_runs(Backend& backend, std::span<const RowRun> runs);
/// For a tensor that is all one sequence.
Runs one_run(Backend& backend, int rows);

/// For backends whose indices are in host memory.
inline std::span<const std::int32_t> host_indices(const Indices& indices) {
  return {static_cast<const std::int32_t*>(indices.memory.get()),
          static_cast<std::size_t>(indices.size)};
}
Indices host_copy(std::span<const std::int32_t> values);
std::vector<PackedSequence> host_sequences(const Packing& packing);
std::vector<RowRun> host_runs(const Runs& runs);

}  // namespace troupe::compute
