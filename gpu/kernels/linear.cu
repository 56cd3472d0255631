#include "gpu/kernels/activation.cuh"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/reduce.cuh"
#include "gpu/kernels/values.cuh"

// What comes before and after a matrix product.
namespace troupe::gpu::kernels {
namespace {

/// The mean of `term` over a row, for a whole warp.
template <class Term>
__device__ float mean_of(const Matrix& input, int row, Term term) {
  float sum = 0;
  for (int first = lane_index() * pack_size; first < input.columns;
       first += warp_lanes * pack_size) {
    const Pack<float> values = read_pack(input, row, first);
#pragma unroll
    for (int i = 0; i < pack_size; ++i) sum += first + i < input.columns ? term(values[i]) : 0;
  }
  return over_lanes<Sum>(sum) / static_cast<float>(input.columns);
}

/// A warp for each row. The second and third passes find the row in the first-level cache.
__global__ void normalize_rows(Matrix input, Norm norm, Matrix result) {
  const int row = static_cast<int>(blockIdx.x) * block_warps + warp_index();
  if (row >= input.rows) return;
  const float mean = norm.centres ? mean_of(input, row, [](float value) { return value; }) : 0;
  const float variance =
      mean_of(input, row, [mean](float value) { return (value - mean) * (value - mean); });
  const float scale = rsqrtf(variance + norm.epsilon);
  for (int first = lane_index() * pack_size; first < input.columns;
       first += warp_lanes * pack_size) {
    const Pack<float> gains = read_pack(norm.gain, 0, first);
    const Pack<float> biases = read_pack(norm.bias, 0, first);
    Pack<float> values = read_pack(input, row, first);
#pragma unroll
    for (int i = 0; i < pack_size; ++i)
      values[i] = (values[i] - mean) * scale * gains[i] + biases[i];
    write_pack(result, row, first, values);
  }
}

__global__ void rectify_packs(Matrix input, Matrix gain, Matrix bias, Matrix result) {
  const auto [row, column] = own_pack(result);
  if (row >= result.rows) return;
  const Pack<float> gains = read_pack(gain, 0, column);
  const Pack<float> biases = read_pack(bias, 0, column);
  Pack<float> values = read_pack(input, row, column);
#pragma unroll
  for (int i = 0; i < pack_size; ++i)
    values[i] = activated(values[i] * gains[i] + biases[i], compute::Activation::relu);
  write_pack(result, row, column, values);
}

__device__ Pack<float> pack_or_zeros(const Matrix& matrix, int row, int column) {
  return matrix.data ? read_pack(matrix, row, column) : Pack<float>{};
}

__global__ void finish_packs(Matrix product, Epilogue epilogue, Matrix result) {
  const auto [row, column] = own_pack(product);
  if (row >= product.rows) return;
  const Pack<float> bias = pack_or_zeros(epilogue.bias, 0, column);
  const Pack<float> addend = pack_or_zeros(epilogue.addend, row, column);
  const Pack<float> other_addend = pack_or_zeros(epilogue.other_addend, row, column);
  Pack<float> values = read_pack(product, row, column);
#pragma unroll
  for (int i = 0; i < pack_size; ++i) {
    const float value = values[i] + bias[i];
    values[i] = addend[i] + other_addend[i] + activated(value, epilogue.activation);
  }
  write_pack(result, row, column, values);
}

}  // namespace

void normalize(cudaStream_t stream, const Matrix& input, const Norm& norm, const Matrix& result) {
  launch(stream, dim3(divide_up(input.rows, block_warps)), normalize_rows, input, norm, result);
}

void rectify(cudaStream_t stream, const Matrix& input, const Matrix& gain, const Matrix& bias,
             const Matrix& result) {
  launch(stream, blocks_for_packs(result), rectify_packs, input, gain, bias, result);
}

void finish_product(cudaStream_t stream, const Matrix& product, const Epilogue& epilogue,
                    const Matrix& result) {
  launch(stream, blocks_for_packs(product), finish_packs, product, epilogue, result);
}

}  // namespace troupe::gpu::kernels
