#include "compute/median.hpp"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/values.cuh"

// Blocks are by stretch of columns (x) and sequence (y), with a thread for each column.
namespace troupe::gpu::kernels {
namespace {

using compute::median_reach;
using compute::PackedSequence;

__device__ int own_column() {
  return static_cast<int>(blockIdx.x) * block_threads + thread_index();
}

__global__ void standardise_columns(Matrix weights, const PackedSequence* sequences,
                                    Matrix result) {
  const PackedSequence sequence = sequences[blockIdx.y];
  const int column = own_column();
  if (column >= sequence.keys) return;
  const int end = sequence.first_row + sequence.rows;
  const auto count = static_cast<float>(sequence.rows);

  float total = 0;
  for (int row = sequence.first_row; row < end; ++row) total += read(weights, row, column);
  const float mean = total / count;
  const auto deviation = [&](int row) {
    return (read(weights, row, column) - mean) * compute::weight_gain;
  };
  float squares = 0;
  for (int row = sequence.first_row; row < end; ++row) squares += deviation(row) * deviation(row);
  const float scale = squares > 0 ? rsqrtf(squares / count) : 0;
  for (int row = sequence.first_row; row < end; ++row)
    write(result, row, column, deviation(row) * scale);
}

/// These blocks are also by row (z).
__global__ void add_medians(Matrix standard, const PackedSequence* sequences, Matrix sum) {
  const PackedSequence sequence = sequences[blockIdx.y];
  const int column = own_column();
  if (column >= sequence.keys || static_cast<int>(blockIdx.z) >= sequence.rows) return;
  const int row = sequence.first_row + static_cast<int>(blockIdx.z);
  float near[2 * median_reach + 1];
#pragma unroll
  for (int i = 0; i <= 2 * median_reach; ++i) {
    near[i] = read(standard, row, compute::mirrored(column - median_reach + i, sequence.keys));
  }
  write(sum, row, column, read(sum, row, column) + compute::median_of_seven(near));
}

}  // namespace

void add_alignment(cudaStream_t stream, const Matrix& weights, const Sequences& sequences,
                   const Matrix& scratch, const Matrix& sum) {
  const int stretches = divide_up(sum.columns, block_threads);
  launch(stream, dim3(stretches, sequences.count), standardise_columns, weights, sequences.list,
         scratch);
  launch(stream, dim3(stretches, sequences.count, sequences.most_rows), add_medians, scratch,
         sequences.list, sum);
}

}  // namespace troupe::gpu::kernels
