#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/reduce.cuh"
#include "gpu/kernels/values.cuh"

namespace troupe::gpu::kernels {
namespace {

constexpr int values_per_lane = largest_head / warp_lanes;

struct RelativeTile {
  /// The spare column puts each lane's key in another bank.
  float keys[warp_lanes][largest_head + 1];
  float queries[block_warps][largest_head];
  float bias[largest_head];
  float weights[block_warps][warp_lanes];
};

/// A block for some rows (x) of each head (y) and run (z), with a warp for each row. The block
/// takes a tile of keys at a time, with a running softmax. A lane first scores one key, and then
/// sums some of the values' columns.
__global__ void attend_relative_rows(Matrix rows, RowRuns runs, RelativePositions positions,
                                     Matrix result) {
  const compute::RowRun run = runs.list[blockIdx.z];
  const int top = static_cast<int>(blockIdx.x) * block_warps;
  if (top >= run.rows) return;
  // A warp past the run's end repeats the last row, since it must reach every barrier.
  const bool has_row = top + warp_index() < run.rows;
  const int row = has_row ? top + warp_index() : run.rows - 1;
  const int width = result.columns;
  const int size = width / positions.heads;
  const int first_column = static_cast<int>(blockIdx.y) * size;
  auto& tile = shared<RelativeTile>();
  float* query = tile.queries[warp_index()];
  float* weights = tile.weights[warp_index()];
  for (int i = lane_index(); i < size; i += warp_lanes)
    query[i] = read(rows, run.first_row + row, first_column + i);
  if (thread_index() < size)
    tile.bias[thread_index()] = read(positions.query_bias, 0, first_column + thread_index());

  float sums[values_per_lane] = {};
  float highest = minus_infinity;
  float total = 0;
  for (int first = 0; first < run.rows; first += warp_lanes) {
    const int count = run.rows - first < warp_lanes ? run.rows - first : warp_lanes;
    for (int at = thread_index(); at < count * size; at += block_threads) {
      tile.keys[at / size][at % size] =
          read(rows, run.first_row + first + at / size, width + first_column + at % size);
    }
    __syncthreads();
    float score = lane_index() < count ? 0 : minus_infinity;
    const int distance = positions.keys.columns / 2 + first + lane_index() - row;
    for (int i = 0; i < size && lane_index() < count; ++i) {
      score += query[i] * tile.keys[lane_index()][i] +
               (query[i] + tile.bias[i]) * read(positions.keys, first_column + i, distance);
    }
    score *= rsqrtf(static_cast<float>(size));
    const float earlier = highest;
    highest = fmaxf(highest, over_lanes<Highest>(score));
    const float fading = expf(earlier - highest);
    weights[lane_index()] = expf(score - highest);
    total = total * fading + over_lanes<Sum>(weights[lane_index()]);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < values_per_lane; ++i) {
      const int column = i * warp_lanes + lane_index();
      sums[i] *= fading;
      for (int key = 0; key < count && column < size; ++key)
        sums[i] += weights[key] *
                   read(rows, run.first_row + first + key, 2 * width + first_column + column);
    }
  }

#pragma unroll
  for (int i = 0; i < values_per_lane; ++i) {
    const int column = i * warp_lanes + lane_index();
    if (has_row && column < size)
      write(result, run.first_row + row, first_column + column, sums[i] / total);
  }
}

}  // namespace

void attend_relative(cudaStream_t stream, const Matrix& rows, const RowRuns& runs,
                     const RelativePositions& positions, const Matrix& result) {
  launch<RelativeTile>(stream,
                       dim3(divide_up(runs.most_rows, block_warps), positions.heads, runs.count),
                       attend_relative_rows, rows, runs, positions, result);
}

}  // namespace troupe::gpu::kernels
