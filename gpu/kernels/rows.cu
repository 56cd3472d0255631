#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/values.cuh"

namespace troupe::gpu::kernels {
namespace {

__global__ void copy_packs(Matrix from, Matrix to) {
  const auto [row, column] = own_pack(from);
  if (row < from.rows) write_pack(to, row, column, read_pack(from, row, column));
}

/// Value by value, since the padding of `part` must not be copied.
__global__ void copy_into_columns(Matrix part, Matrix whole, int first_column) {
  const auto [row, first] = own_pack(part);
  if (row >= part.rows) return;
  for (int column = first; column < first + pack_size && column < part.columns; ++column)
    write(whole, row, first_column + column, read(part, row, column));
}

/// A block for each row of the result (x) and each of its taps (y).
__global__ void gather_rows(Matrix table, const std::int32_t* rows, Matrix result) {
  const auto row = static_cast<int>(blockIdx.x);
  const auto tap = static_cast<int>(blockIdx.y);
  const int source = rows[row * gridDim.y + tap];
  for (int column = thread_index(); column < table.columns; column += block_threads) {
    write(result, row, tap * table.columns + column, source < 0 ? 0 : read(table, source, column));
  }
}

__global__ void add_rows(Matrix table, const std::int32_t* ids, Matrix sum) {
  const auto [row, column] = own_pack(sum);
  if (row >= sum.rows) return;
  const Pack<float> embedding = read_pack(table, ids[row], column);
  Pack<float> values = read_pack(sum, row, column);
#pragma unroll
  for (int i = 0; i < pack_size; ++i) values[i] += embedding[i];
  write_pack(sum, row, column, values);
}

/// A block for each row.
__global__ void rotate_rows(Matrix rows, Matrix rotations, int heads) {
  const auto row = static_cast<int>(blockIdx.x);
  const int half = rotations.columns / 2;
  for (int at = thread_index(); at < heads * half; at += block_threads) {
    const int column = at / half * rotations.columns + at % half;
    const float first = read(rows, row, column);
    const float second = read(rows, row, column + half);
    const float cosine = read(rotations, row, at % half);
    const float sine = read(rotations, row, half + at % half);
    write(rows, row, column, first * cosine - second * sine);
    write(rows, row, column + half, first * sine + second * cosine);
  }
}

}  // namespace

void rotate(cudaStream_t stream, const Matrix& rows, const Matrix& rotations, int heads) {
  launch(stream, dim3(rows.rows), rotate_rows, rows, rotations, heads);
}

void copy(cudaStream_t stream, const Matrix& from, const Matrix& to) {
  launch(stream, blocks_for_packs(from), copy_packs, from, to);
}

void copy_columns(cudaStream_t stream, const Matrix& part, const Matrix& whole, int first_column) {
  launch(stream, blocks_for_packs(part), copy_into_columns, part, whole, first_column);
}

void gather(cudaStream_t stream, const Matrix& table, const std::int32_t* rows,
            const Matrix& result) {
  launch(stream, dim3(result.rows, result.columns / table.columns), gather_rows, table, rows,
         result);
}

void add_embeddings(cudaStream_t stream, const Matrix& table, const std::int32_t* ids,
                    const Matrix& sum) {
  launch(stream, blocks_for_packs(sum), add_rows, table, ids, sum);
}

}  // namespace troupe::gpu::kernels
