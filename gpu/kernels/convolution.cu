#include "gpu/kernels/activation.cuh"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/values.cuh"

// What comes before a convolution's product, and the depthwise convolution, which has none.
namespace troupe::gpu::kernels {
namespace {

/// A thread for each pack of the result, within each run (y). A tap's channels fill whole packs.
__global__ void spread_packs(Matrix input, RowRuns runs, Taps taps, Matrix result) {
  const compute::RowRun run = runs.list[blockIdx.y];
  const int places = result.rows / input.rows;
  const auto [at, column] = own_pack(result);
  if (at >= run.rows * places) return;
  const int channels = input.stride / taps.across.places;
  const int tap_columns = taps.across.taps * channels;
  const int source =
      (at % places * taps.across.stride - taps.across.taps / 2) * channels + column % tap_columns;
  const int seen = at / places + (column / tap_columns - taps.count / 2) * taps.dilation;
  Pack<float> values{};
  if (seen >= 0 && seen < run.rows && source >= 0 && source < input.columns)
    values = read_pack(input, run.first_row + seen, source);
#pragma unroll
  for (int i = 0; i < pack_size; ++i)
    values[i] = source + i < input.columns ? fmaxf(values[i], values[i] * taps.leak) : 0;
  write_pack(result, run.first_row * places + at, column, values);
}

/// A thread for each pack of the result, within each run (y). A pack lies within one place.
__global__ void convolve_packs(Matrix input, Matrix filter, RowRuns runs, compute::Sliding how,
                               Matrix result) {
  const compute::RowRun run = runs.list[blockIdx.y];
  const auto [row, column] = own_pack(result);
  if (row * how.stride >= run.rows) return;
  const int channels = input.columns / how.width;
  const int channel = column % filter.stride;
  Pack<float> sums = read_pack(filter, filter.rows - 1, channel);
  for (int tap = 0; tap < filter.rows - 1; ++tap) {
    const int y = row * how.stride + tap / how.width_taps - how.time_taps / 2;
    const int x = column / filter.stride * how.stride + tap % how.width_taps - how.width_taps / 2;
    if (y < 0 || y >= run.rows || x < 0 || x >= how.width) continue;
    const Pack<float> weights = read_pack(filter, tap, channel);
    const bool is_shared = channels == 1;
    const float shared_value = is_shared ? read(input, run.first_row + y, x) : 0;
    const Pack<float> values =
        is_shared ? Pack<float>{} : read_pack(input, run.first_row + y, x * channels + channel);
#pragma unroll
    for (int i = 0; i < pack_size; ++i) sums[i] += weights[i] * (values[i] + shared_value);
  }
#pragma unroll
  for (int i = 0; i < pack_size; ++i) sums[i] = activated(sums[i], how.activation);
  write_pack(result, run.first_row / how.stride + row, column, sums);
}

}  // namespace

void spread_taps(cudaStream_t stream, const Matrix& input, const RowRuns& runs, const Taps& taps,
                 const Matrix& result) {
  const int places = divide_up(taps.across.places, taps.across.stride);
  launch(stream, dim3(blocks_for_packs(result.slice(0, runs.most_rows * places)).x, runs.count),
         spread_packs, input, runs, taps, result);
}

void convolve_depthwise(cudaStream_t stream, const Matrix& input, const Matrix& filter,
                        const RowRuns& runs, const compute::Sliding& how, const Matrix& result) {
  const Matrix longest = result.slice(0, divide_up(runs.most_rows, how.stride));
  launch(stream, dim3(blocks_for_packs(longest).x, runs.count), convolve_packs, input, filter, runs,
         how, result);
}

}  // namespace troupe::gpu::kernels
