#pragma once

#include "speech/backends.hpp"

namespace troupe::speech {

/// How a model takes its sound, which decides how its KV cache is shared and how it hears a live
/// turn.
enum class AsrInput {
  /// Whole pieces, each with cache pages for its length. A turn is heard again and again as drafts.
  pieces,
  /// Streams, each with a cache of one size. A turn is heard once, as its sound comes.
  streams,
};

/// What a model takes on one backend, in bytes.
struct MemoryNeeds {
  std::size_t fixed = 0;          ///< Weights and activations.
  std::size_t window = 0;         ///< The KV cache of the longest piece, or of one stream.
  std::size_t page = 0;           ///< For pieces: the unit in which the cache is handed out.
  std::size_t beside_window = 0;  ///< For pieces: what a member keeps outside the cache.
};

struct MemoryPlan {
  int cache_pages = 0;          ///< 0 for streams.
  std::size_t total_bytes = 0;  ///< Weights, cache and activations, at the fullest batch.
  int batch = 0;                ///< 0 where memory does not decide it.
};

/// `wanted_bytes` of cache, or 0 to choose. Throws an `Error` if the device has too little room.
MemoryPlan plan_memory(AsrInput input, const MemoryNeeds& needs, const Device& device,
                       std::size_t wanted_bytes);

}  // namespace troupe::speech
