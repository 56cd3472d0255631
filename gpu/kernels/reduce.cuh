#pragma once

#include "gpu/kernels/launch.cuh"

// Every thread of the warp or block must call these, and each gets the result.
namespace troupe::gpu::kernels {

struct Sum {
  __device__ float operator()(float left, float right) const { return left + right; }
};

/// Ignores NaN.
struct Highest {
  __device__ float operator()(float left, float right) const { return fmaxf(left, right); }
};

/// Within each run of `Lanes` lanes.
template <class Combine, int Lanes = warp_lanes>
__device__ float over_lanes(float value) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    value = Combine()(value, __shfl_xor_sync(~0U, value, distance));
  }
  return value;
}

/// A part of a block's shared memory.
struct BlockReduction {
  float of_warp[block_warps];

  template <class Combine>
  __device__ float over_block(float value) {
    value = over_lanes<Combine>(value);
    if (lane_index() == 0) of_warp[warp_index()] = value;
    __syncthreads();
    value = of_warp[0];
    for (int warp = 1; warp < block_warps; ++warp) value = Combine()(value, of_warp[warp]);
    __syncthreads();
    return value;
  }
};

}  // namespace troupe::gpu::kernels
