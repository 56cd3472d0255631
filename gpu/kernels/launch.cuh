#pragma once

#include <cuda_runtime.h>

#include "gpu/status.hpp"

namespace troupe::gpu::kernels {

inline constexpr int warp_lanes = 32;
/// Every kernel's blocks have this many.
inline constexpr int block_threads = 256;
inline constexpr int block_warps = block_threads / warp_lanes;

/// Bytes, since those may hold an object of any type.
alignas(16) extern __shared__ unsigned char block_memory[];

/// The block's shared memory, as the type that its launch named.
template <class Shared>
__device__ Shared& shared() {
  return *reinterpret_cast<Shared*>(block_memory);
}

__device__ inline int thread_index() { return static_cast<int>(threadIdx.x); }
__device__ inline int lane_index() { return thread_index() % warp_lanes; }
__device__ inline int warp_index() { return thread_index() / warp_lanes; }

struct NothingShared {};

/// The one way to start a kernel.
template <class Shared = NothingShared, class... Parameters, class... Arguments>
void launch(cudaStream_t stream, dim3 blocks, void (*kernel)(Parameters...),
            const Arguments&... arguments) {
  static_assert(sizeof(Shared) <= 48 << 10, "more would have to be asked for, card by card");
  if (blocks.x == 0 || blocks.y == 0 || blocks.z == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = dim3(block_threads);
  config.dynamicSmemBytes = sizeof(Shared);
  config.stream = stream;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "starting a kernel");
}

}  // namespace troupe::gpu::kernels
