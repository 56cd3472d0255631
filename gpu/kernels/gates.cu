#include "gpu/kernels/activation.cuh"
#include "gpu/kernels/kernels.hpp"

// Operations that combine a few values of the same column. Each has a thread for each pack.
namespace troupe::gpu::kernels {
namespace {

/// A value of one of the parts, each of `columns`, that lie side by side in a row.
__device__ float read_part(const Matrix& matrix, int row, int part, int columns, int column) {
  return column < columns ? read(matrix, row, part * columns + column) : 0;
}

__global__ void gate_packs(Matrix input, compute::Gate kind, Matrix result) {
  const auto [row, column] = own_pack(result);
  if (row >= result.rows) return;
  Pack<float> values = read_pack(input, row, column);
#pragma unroll
  for (int i = 0; i < pack_size; ++i) {
    const float second = read_part(input, row, 1, result.columns, column + i);
    if (kind == compute::Gate::tanh_times_sigmoid) values[i] = tanhf(values[i]);
    values[i] *=
        kind == compute::Gate::silu_times_plain ? sigmoid(values[i]) * second : sigmoid(second);
  }
  write_pack(result, row, column, values);
}

__global__ void add_packs(Matrix left, Matrix right, compute::Activation activation,
                          Matrix result) {
  const auto [row, column] = own_pack(result);
  if (row >= result.rows) return;
  const Pack<float> addends = read_pack(right, row, column);
  Pack<float> values = read_pack(left, row, column);
#pragma unroll
  for (int i = 0; i < pack_size; ++i) values[i] = activated(values[i] + addends[i], activation);
  write_pack(result, row, column, values);
}

__global__ void multiply_add_packs(Matrix left, Matrix right, Matrix addend, Matrix result) {
  const auto [row, column] = own_pack(result);
  if (row >= result.rows) return;
  const Pack<float> factors = read_pack(right, row, column);
  const Pack<float> addends = read_pack(addend, row, column);
  Pack<float> values = read_pack(left, row, column);
#pragma unroll
  for (int i = 0; i < pack_size; ++i) values[i] = values[i] * factors[i] + addends[i];
  write_pack(result, row, column, values);
}

__global__ void step_lstm_packs(Matrix gates, Matrix cells, Matrix hidden) {
  const auto [row, column] = own_pack(cells);
  if (row >= cells.rows) return;
  Pack<float> values = read_pack(cells, row, column);
  Pack<float> outputs;
#pragma unroll
  for (int i = 0; i < pack_size; ++i) {
    const float input = sigmoid(read_part(gates, row, 0, cells.columns, column + i));
    const float forget = sigmoid(read_part(gates, row, 1, cells.columns, column + i));
    values[i] =
        forget * values[i] + input * tanhf(read_part(gates, row, 2, cells.columns, column + i));
    outputs[i] = sigmoid(read_part(gates, row, 3, cells.columns, column + i)) * tanhf(values[i]);
  }
  write_pack(cells, row, column, values);
  write_pack(hidden, row, column, outputs);
}

}  // namespace

void gate(cudaStream_t stream, const Matrix& input, compute::Gate kind, const Matrix& result) {
  launch(stream, blocks_for_packs(result), gate_packs, input, kind, result);
}

void add(cudaStream_t stream, const Matrix& left, const Matrix& right,
         compute::Activation activation, const Matrix& result) {
  launch(stream, blocks_for_packs(result), add_packs, left, right, activation, result);
}

void multiply_add(cudaStream_t stream, const Matrix& left, const Matrix& right,
                  const Matrix& addend, const Matrix& result) {
  launch(stream, blocks_for_packs(result), multiply_add_packs, left, right, addend, result);
}

void step_lstm(cudaStream_t stream, const Matrix& gates, const Matrix& cells,
               const Matrix& hidden) {
  launch(stream, blocks_for_packs(cells), step_lstm_packs, gates, cells, hidden);
}

}  // namespace troupe::gpu::kernels
