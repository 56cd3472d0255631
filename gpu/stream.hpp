#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <span>

namespace troupe::gpu {

/// A card's queue of work. Copies pass through pinned memory, so they are queued like kernels.
class Stream {
 public:
  static constexpr std::size_t staging_bytes = std::size_t{32} << 20;

  explicit Stream(int card);

  int card() const { return card_; }
  /// Also makes its card the thread's current one, as a launch needs.
  cudaStream_t use() const;
  void wait();

  /// Waits only when the staging memory has filled up since the last wait.
  void upload(std::span<const std::byte> from, void* to);
  void download(const void* from, std::span<std::byte> to);

 private:
  std::span<std::byte> stage(std::size_t wanted);

  int card_;
  std::shared_ptr<void> staging_;
  std::size_t staged_ = 0;
  std::shared_ptr<CUstream_st> stream_;  // Destroyed first, since it uses the staging memory.
};

}  // namespace troupe::gpu
