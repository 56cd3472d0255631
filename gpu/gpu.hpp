#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compute/backend.hpp"
#include "compute/conformance.hpp"

// All that the rest of Troupe sees of GPUs. A build without them links no_gpu.cpp instead.
namespace troupe::gpu {

struct Card {
  int index = 0;
  std::string model;
  std::size_t memory_bytes = 0;
  double memory_bytes_per_second = 0;
  int multiprocessors = 0;
  std::string problem;  ///< Why it cannot be used, if that is known without trying it.
};

struct Survey {
  std::vector<Card> cards;
  std::string why_none;
};

Survey find_cards();

// These two make the card the calling thread's current one, as do the backend's operations. All
// throw `DeviceLost` once the card cannot be used any more, and another `Error` otherwise.

std::size_t free_bytes(int card);
/// Weights, caches and the inputs of products are float16; sums are float32.
std::unique_ptr<compute::Backend> make_backend(int card);

/// The errors that float16, with its 11 bits, may cause.
inline constexpr compute::Tolerance tolerance{3e-3F, 3e-3F, 3e-3F};

}  // namespace troupe::gpu
