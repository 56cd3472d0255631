#include "gpu/kernels/activation.cuh"
#include "gpu/kernels/kernels.hpp"

// A whole run in one kernel, since a launch for each step would take longer than the step.
namespace troupe::gpu::kernels {
namespace {

struct LstmState {
  float hidden[widest_lstm];
  float cells[widest_lstm];
  float gates[4 * widest_lstm];
};

__device__ float recurrent_share(const Recurrence& recurrence, int gate, const float* hidden) {
  const Matrix& weights = recurrence.weights;
  float sum = recurrence.bias.data ? read(recurrence.bias, 0, gate) : 0;
  for (int first = 0; first < weights.columns; first += pack_size) {
    const Pack<float> values = read_pack(weights, gate, first);
#pragma unroll
    for (int i = 0; i < pack_size; ++i)
      sum += first + i < weights.columns ? values[i] * hidden[first + i] : 0;
  }
  return sum;
}

/// A block for each run (x) and direction (y).
__global__ void run_lstms(Matrix gates, Recurrence forward, Recurrence backward, RowRuns runs,
                          Matrix result) {
  auto& state = shared<LstmState>();
  const compute::RowRun run = runs.list[blockIdx.x];
  const auto way = static_cast<int>(blockIdx.y);
  const Recurrence recurrence = way == 0 ? forward : backward;
  const int width = result.columns / 2;
  for (int i = thread_index(); i < width; i += block_threads) state.hidden[i] = state.cells[i] = 0;
  for (int step = 0; step < run.rows; ++step) {
    const int row = run.first_row + (way == 0 ? step : run.rows - 1 - step);
    __syncthreads();
    for (int i = thread_index(); i < 4 * width; i += block_threads)
      state.gates[i] =
          read(gates, row, way * 4 * width + i) + recurrent_share(recurrence, i, state.hidden);
    __syncthreads();
    for (int i = thread_index(); i < width; i += block_threads) {
      state.cells[i] = sigmoid(state.gates[width + i]) * state.cells[i] +
                       sigmoid(state.gates[i]) * tanhf(state.gates[2 * width + i]);
      state.hidden[i] = sigmoid(state.gates[3 * width + i]) * tanhf(state.cells[i]);
      write(result, row, way * width + i, state.hidden[i]);
    }
  }
}

}  // namespace

void run_two_way_lstm(cudaStream_t stream, const Matrix& gates, const Recurrence& forward,
                      const Recurrence& backward, const RowRuns& runs, const Matrix& result) {
  launch<LstmState>(stream, dim3(runs.count, 2), run_lstms, gates, forward, backward, runs, result);
}

}  // namespace troupe::gpu::kernels
