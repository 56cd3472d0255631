#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "gpu/pool.hpp"

namespace troupe::gpu {

/// A card's queue of work. Copies pass through pinned memory, so they are queued like kernels.
class Stream {
 public:
  static constexpr std::size_t staging_bytes = std::size_t{32} << 20;

  /// Enough for the indices of a decode step of several hundred members.
  static constexpr std::size_t gathered_bytes = std::size_t{64} << 10;

  explicit Stream(int card);

  int card() const { return card_; }
  /// Also makes its card the thread's current one and sends the gathered indices, as a launch
  /// needs.
  cudaStream_t use();
  void wait();

  /// Waits only when the staging memory has filled up since the last wait.
  void upload(std::span<const std::byte> from, void* to);
  /// Gives the indices' place on the card. They go there at the next `use`, in one
  /// upload with the others since the last, because each upload takes as long as a small kernel.
  std::shared_ptr<void> gather_for_upload(std::span<const std::int32_t> indices, Pool& pool);
  void download(const void* from, std::span<std::byte> to);

 private:
  cudaStream_t selected() const;
  std::span<std::byte> stage(std::size_t wanted);

  int card_;
  std::shared_ptr<void> staging_;
  std::size_t staged_ = 0;
  std::vector<std::int32_t> gathered_;
  std::shared_ptr<void> place_of_gathered_;
  std::shared_ptr<CUstream_st> stream_;  // Destroyed first, since it uses the staging memory.
};

}  // namespace troupe::gpu
