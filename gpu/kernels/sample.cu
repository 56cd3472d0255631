#include <algorithm>

#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/reduce.cuh"
#include "gpu/kernels/values.cuh"

namespace troupe::gpu::kernels {
namespace {

using compute::Choice;
using compute::Sampler;

struct Shared {
  BlockReduction reduction;
  float weight_of_run[block_threads];
};

/// They travel as a kernel's parameter, which may have 4 KiB, so that they need no upload.
struct Samplers {
  static constexpr int most = 128;

  Sampler of_row[most];
};

struct Logits {
  Matrix logits;
  Matrix masks;
  int row;
  int mask;

  __device__ float raw(int token) const { return read(logits, row, token); }
  __device__ float masked(int token) const { return raw(token) + read(masks, mask, token); }

  /// Calls `use(token, raw, masked)` for this thread's share of the row.
  template <class Use>
  __device__ void for_own_tokens(Use use) const {
#pragma unroll 4
    for (int first = thread_index() * pack_size; first < logits.columns;
         first += block_threads * pack_size) {
      const Pack<float> values = read_pack(logits, row, first);
      const Pack<float> additions = read_pack(masks, mask, first);
#pragma unroll
      for (int i = 0; i < pack_size; ++i) {
        if (first + i < logits.columns) use(first + i, values[i], values[i] + additions[i]);
      }
    }
  }
};

/// Subtracts the weights of `begin` to `end` from `target`. Gives the index at which it runs out,
/// and what was left there. If rounding outlasts them all, it gives the last that has any weight.
template <class WeightOf>
__device__ int find_by_weight(int begin, int end, float& target, WeightOf weight_of) {
  int found = begin;
  float rest = target;
  for (int candidate = begin; candidate < end && rest >= 0; ++candidate) {
    const float weight = weight_of(candidate);
    if (weight > 0) {
      found = candidate;
      target = rest;
    }
    rest -= weight;
  }
  return found;
}

/// Tokens are weighed in their order, a run for each thread. Only thread 0 gets the answer.
__device__ int draw(const Logits& row, float highest, const Sampler& sampler) {
  const int tokens = row.logits.columns;
  const int run = (tokens + block_threads - 1) / block_threads;
  const auto end_of = [&](int thread) { return min((thread + 1) * run, tokens); };
  const auto weight_of = [&](int token) {
    return expf((row.masked(token) - highest) / sampler.temperature);
  };
  float sum = 0;
  for (int token = thread_index() * run; token < end_of(thread_index()); ++token) {
    sum += weight_of(token);
  }
  auto& memory = shared<Shared>();
  memory.weight_of_run[thread_index()] = sum;
  float target = sampler.uniform * memory.reduction.over_block<Sum>(sum);
  if (thread_index() != 0) return 0;
  const int thread =
      find_by_weight(0, block_threads, target, [&](int i) { return memory.weight_of_run[i]; });
  return find_by_weight(thread * run, end_of(thread), target, weight_of);
}

/// A block for each row.
__global__ void choose_tokens(Matrix logits, Matrix masks, Samplers samplers, Choice* choices) {
  const Sampler sampler = samplers.of_row[blockIdx.x];
  const Logits row{logits, masks, static_cast<int>(blockIdx.x), sampler.mask};
  BlockReduction& reduction = shared<Shared>().reduction;

  float highest_raw = minus_infinity;
  float highest = minus_infinity;
  row.for_own_tokens([&](int /*token*/, float raw, float masked) {
    highest_raw = fmaxf(highest_raw, raw);
    highest = fmaxf(highest, masked);
  });
  highest_raw = reduction.over_block<Highest>(highest_raw);
  highest = reduction.over_block<Highest>(highest);

  float total_raw = 0;
  float total = 0;
  int likeliest = logits.columns - 1;
  row.for_own_tokens([&](int token, float raw, float masked) {
    total_raw += expf(raw - highest_raw);
    total += expf(masked - highest);
    if (masked == highest) likeliest = min(likeliest, token);
  });
  total_raw = reduction.over_block<Sum>(total_raw);
  total = reduction.over_block<Sum>(total);
  // A float holds any token's number exactly.
  likeliest = -static_cast<int>(reduction.over_block<Highest>(-static_cast<float>(likeliest)));

  const int token = sampler.temperature > 0 ? draw(row, highest, sampler) : likeliest;
  if (thread_index() != 0) return;
  choices[blockIdx.x] = {token, row.masked(token) - highest - logf(total),
                         expf(highest - highest_raw) * total / total_raw,
                         expf(row.raw(sampler.watched_token) - highest_raw) / total_raw};
}

}  // namespace

void sample(cudaStream_t stream, const Matrix& logits, const Matrix& masks,
            std::span<const Sampler> samplers, Choice* choices) {
  for (int first = 0; first < logits.rows; first += Samplers::most) {
    const int rows = std::min(Samplers::most, logits.rows - first);
    Samplers own;
    std::copy_n(&samplers[first], rows, own.of_row);
    launch<Shared>(stream, dim3(rows), choose_tokens, logits.slice(first, rows), masks, own,
                   choices + first);
  }
}

}  // namespace troupe::gpu::kernels
