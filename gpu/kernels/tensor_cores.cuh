#pragma once

#include <cuda_fp16.h>

#include <cstring>

// The instructions that C++ cannot express. All lanes of a warp run each together.
//
// They work on squares of 8 x 8 float16 values that are spread over the warp: lane n holds, in one
// register, the two values in row n / 4 from column 2 * (n % 4) on.
namespace troupe::gpu::kernels {

using Square = unsigned;

struct FourSquares {
  Square at[4];
};

/// 16 x 8 sums: a lane's two values of the upper square, and then those of the lower.
struct Sums {
  float at[4];
};

/// Reads from shared memory. Lane n gives the address of row n % 8 of square n / 8.
__device__ FourSquares load_squares(const __half* row);
__device__ FourSquares load_transposed_squares(const __half* row);

/// sums += left x rightᵀ. The squares of `left`, 16 x 16, are upper left, lower left, upper right
/// and lower right; `right`, 8 x 16, is its two squares side by side.
__device__ void multiply_add(const FourSquares& left, Square right0, Square right1, Sums& sums);

__device__ inline Square square_from(float first, float second) {
  const __half2 pair = __floats2half2_rn(first, second);
  Square square;
  memcpy(&square, &pair, sizeof square);
  return square;
}

#ifdef __CUDACC__

__device__ __forceinline__ FourSquares load_squares(const __half* row) {
  FourSquares squares;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(squares.at[0]), "=r"(squares.at[1]), "=r"(squares.at[2]), "=r"(squares.at[3])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
               : "memory");
  return squares;
}

__device__ __forceinline__ FourSquares load_transposed_squares(const __half* row) {
  FourSquares squares;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(squares.at[0]), "=r"(squares.at[1]), "=r"(squares.at[2]), "=r"(squares.at[3])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
               : "memory");
  return squares;
}

__device__ __forceinline__ void multiply_add(const FourSquares& left, Square right0, Square right1,
                                             Sums& sums) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
#else
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
#endif
      : "+f"(sums.at[0]), "+f"(sums.at[1]), "+f"(sums.at[2]), "+f"(sums.at[3])
      : "r"(left.at[0]), "r"(left.at[1]), "r"(left.at[2]), "r"(left.at[3]), "r"(right0),
        "r"(right1));
}

#endif

}  // namespace troupe::gpu::kernels
