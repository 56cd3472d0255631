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
  bool has_faulty_driver = false;  ///< There is one, but it is too old or it failed.
};

Survey find_cards();

/// With it off, each tensor and each page of a cache is an allocation of its own. That is slow, but
/// it lets a memory checker see an overrun.
enum class Pooling { on, off };

// These two make the card the calling thread's current one, as do the backend's operations. All
// throw `DeviceLost` once the card cannot be used any more, and another `Error` otherwise.

/// Less what this process's backends have earmarked and not yet taken.
std::size_t free_bytes(int card);
/// Weights, caches and the inputs of products are float16; sums are float32.
std::unique_ptr<compute::Backend> make_backend(int card, Pooling pooling = Pooling::on);

/// The errors that float16, with its 11 bits, may cause.
inline constexpr compute::Tolerance tolerance{3e-3F, 3e-3F, 3e-3F};

}  // namespace troupe::gpu
