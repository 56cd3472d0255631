#pragma once

#include <numbers>

#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/values.cuh"

// What the kernels that use the cache share.
namespace troupe::gpu::kernels {

using compute::PackedSequence;
using compute::page_positions;

/// Scores are kept in powers of two, which is what the card's exponential takes.
inline constexpr float log2_of_e = std::numbers::log2e_v<float>;
/// Below any score, yet finite: the difference of two infinities is not a number.
inline constexpr float no_score_yet = -1e30F;

/// One head's part of one page.
struct HeadPage {
  __half* keys;
  __half* values;
  float* biases;
};

/// The page that holds `position`.
__device__ inline HeadPage page_of(const PagedLayer& cache, const PackedSequence& sequence,
                                   int head, int position) {
  const int page = cache.pages[sequence.first_page + position / page_positions];
  std::byte* address = cache.page_addresses[page];
#ifdef __CUDA_ARCH__
  // The compiler cannot see where an address from memory points, and would use slower loads.
  __builtin_assume(__isGlobal(address));
#endif
  auto* halves = reinterpret_cast<__half*>(address + cache.offset);
  const int part = page_positions * cache.head_size;
  return {halves + 2 * head * part, halves + (2 * head + 1) * part,
          reinterpret_cast<float*>(halves + 2 * cache.heads * part)};
}

/// How many keys a sequence's row sees.
__device__ inline int visible_keys(const PackedSequence& sequence, int row, bool causal) {
  return causal && row < sequence.rows ? sequence.keys - sequence.rows + row + 1 : sequence.keys;
}

/// The first of a row's visible keys that lies within the window, if there is one.
__device__ inline int oldest_key(int window, int visible) {
  return window > 0 ? visible - window : 0;
}

__device__ inline float score_scale(const PagedLayer& cache) {
  return log2_of_e * rsqrtf(static_cast<float>(cache.head_size));
}

/// A kernel is compiled for heads of exactly `Room` values, or, slower, of any size up to that.
template <int Room, bool Exact>
struct Heads {
  static constexpr int room = Room;
  static constexpr int packs = Room / pack_size;

  __device__ static int size(const PagedLayer& cache) { return Exact ? Room : cache.head_size; }

  /// A pack of a page's keys or values, with zeros past the end of the head.
  __device__ static Pack<__half> read(const __half* part, int size, int position, int first) {
    if constexpr (Exact) return pack_at(part + position * Room + first);
    Pack<__half> pack{};
#pragma unroll
    for (int i = 0; i < pack_size; ++i) {
      if (first + i < size) pack[i] = part[position * size + first + i];
    }
    return pack;
  }
};

/// Calls `use` with the fastest `Heads` for the cache.
template <class Use>
void with_heads_of(const PagedLayer& cache, Use use) {
  cache.head_size == 64 ? use(Heads<64, true>()) : use(Heads<largest_head, false>());
}

}  // namespace troupe::gpu::kernels
