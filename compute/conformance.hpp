#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compute/backend.hpp"

namespace troupe::compute {

/// The sizes for one run of every operation. The defaults are small, and leave partly filled tiles.
struct Trial {
  std::vector<int> sequence_rows = {7, 1};
  int earlier_keys = 60;  ///< In the cache before those rows, for each sequence.
  int heads = 1;
  int head_size = 64;
  int outputs = 70;
  std::uint32_t seed = 1;
};

/// Sizes at and beside the edges of tiles and pages, and seeded random ones.
std::vector<Trial> awkward_trials();

/// The largest error allowed in a result, as a share of its largest value.
struct Tolerance {
  float products = 0;
  float attention = 0;
  float filters = 0;  ///< For convolutions, and the operations that go with them.
};

/// Runs the trial on `backend` and on the reference. Returns a line for each operation that
/// differs, so none for a sound backend.
std::vector<std::string> compare_with_reference(Backend& backend, const Tolerance& tolerance,
                                                const Trial& trial = {});

}  // namespace troupe::compute
