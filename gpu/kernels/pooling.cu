#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/reduce.cuh"
#include "gpu/kernels/values.cuh"

// Statistics of columns, over the rows of a run.
namespace troupe::gpu::kernels {
namespace {

/// Combines `term` of the values in a column, at every `step`th row of a run from `first` on.
template <class Combine, class Term>
__device__ float fold_rows(const Matrix& input, compute::RowRun run, int column, int first,
                           int step, float start, Term term) {
  for (int row = first; row < run.rows; row += step)
    start = Combine()(start, term(read(input, run.first_row + row, column)));
  return start;
}

__device__ float statistic_of(const Matrix& input, compute::RowRun run, int column,
                              compute::Statistic statistic) {
  const auto plain = [](float value) { return value; };
  if (statistic == compute::Statistic::highest)
    return fold_rows<Highest>(input, run, column, 0, 1, minus_infinity, plain);
  if (statistic == compute::Statistic::highest_magnitude)
    return fold_rows<Highest>(input, run, column, 0, 1, 0,
                              [](float value) { return fabsf(value); });
  const auto rows = static_cast<float>(run.rows);
  const float mean = fold_rows<Sum>(input, run, column, 0, 1, 0, plain) / rows;
  if (statistic == compute::Statistic::mean) return mean;
  const auto square = [mean](float value) { return (value - mean) * (value - mean); };
  return sqrtf(fold_rows<Sum>(input, run, column, 0, 1, 0, square) / fmaxf(rows - 1, 1));
}

/// A thread for each value of the result, since most runs are short.
__global__ void pool_columns(Matrix input, RowRuns runs, compute::Statistic statistic,
                             Matrix result) {
  const int at = static_cast<int>(blockIdx.x) * block_threads + thread_index();
  const int row = at / result.columns;
  const int column = at % result.columns;
  if (row < result.rows)
    write(result, row, column, statistic_of(input, runs.list[row], column, statistic));
}

/// A warp for each column, within each run (y).
__global__ void normalize_columns(Matrix input, Norm norm, RowRuns runs, float leak, Matrix snake,
                                  Matrix result) {
  const compute::RowRun run = runs.list[blockIdx.y];
  const int column = static_cast<int>(blockIdx.x) * block_warps + warp_index();
  if (column >= input.columns) return;
  const auto mean_of = [&](auto term) {
    return over_lanes<Sum>(fold_rows<Sum>(input, run, column, lane_index(), warp_lanes, 0, term)) /
           static_cast<float>(run.rows);
  };
  const float mean = mean_of([](float value) { return value; });
  const float variance = mean_of([mean](float value) { return (value - mean) * (value - mean); });
  const float scale = read(norm.gain, 0, column) * rsqrtf(variance + norm.epsilon);
  const float bias = read(norm.bias, 0, column);
  const float alpha = snake.data != nullptr ? read(snake, 0, column) : 0;
  for (int row = run.first_row + lane_index(); row < run.first_row + run.rows; row += warp_lanes) {
    float value = (read(input, row, column) - mean) * scale + bias;
    value = fmaxf(value, value * leak);
    if (alpha != 0) {
      const float sine = sinf(alpha * value);
      value += sine * sine / alpha;
    }
    write(result, row, column, value);
  }
}

}  // namespace

void pool(cudaStream_t stream, const Matrix& input, const RowRuns& runs,
          compute::Statistic statistic, const Matrix& result) {
  launch(stream, dim3(divide_up(result.rows * result.columns, block_threads)), pool_columns, input,
         runs, statistic, result);
}

void normalize_runs(cudaStream_t stream, const Matrix& input, const Norm& norm, const RowRuns& runs,
                    float leak, const Matrix& snake, const Matrix& result) {
  launch(stream, dim3(divide_up(input.columns, block_warps), runs.count), normalize_columns, input,
         norm, runs, leak, snake, result);
}

}  // namespace troupe::gpu::kernels
