#include "gpu/kernels/pages.cuh"
#include "gpu/kernels/reduce.cuh"

// A block serves one head of one row. Its threads form teams, with a thread for each pack of a
// head, and each team takes its own share of the keys.
namespace troupe::gpu::kernels {
namespace {

template <class Heads>
class Team {
 public:
  static constexpr int teams = block_threads / Heads::packs;

  __device__ Team(const Matrix& rows, int row, const PagedLayer& cache, int head)
      : size_(Heads::size(cache)) {
#pragma unroll
    for (int i = 0; i < pack_size; ++i) {
      if (first() + i >= size_) continue;
      query_[i] = read(rows, row, head * size_ + first() + i) * score_scale(cache);
    }
  }

  __device__ static int index() { return thread_index() / Heads::packs; }
  /// Where this thread's pack starts in the head.
  __device__ static int first() { return thread_index() % Heads::packs * pack_size; }

  __device__ Pack<__half> own_pack_of(const __half* part, int slot) const {
    return Heads::read(part, size_, slot, first());
  }

  /// The score without the key's bias. The whole warp must call it.
  __device__ float score_of(const Pack<__half>& key) const {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < pack_size; ++i) sum += query_[i] * static_cast<float>(key[i]);
    return over_lanes<Sum, Heads::packs>(sum);
  }

 private:
  int size_;
  Pack<float> query_{};
};

/// An online softmax: the sum so far is scaled down whenever a higher score comes.
struct RunningSum {
  float highest = no_score_yet;
  float total = 0;
  Pack<float> values{};

  __device__ void add(float score, const Pack<__half>& value) {
    const float new_highest = fmaxf(highest, score);
    const float fade = exp2f(highest - new_highest);
    const float weight = exp2f(score - new_highest);
    highest = new_highest;
    total = total * fade + weight;
#pragma unroll
    for (int i = 0; i < pack_size; ++i) {
      values[i] = values[i] * fade + weight * static_cast<float>(value[i]);
    }
  }
};

struct ThreadSums {
  RunningSum of_thread[block_threads];
};

/// Only the slots from `oldest` up to `filled` count.
template <class Heads>
__device__ void add_page(const Team<Heads>& team, const HeadPage& page, int oldest, int filled,
                         RunningSum& sum) {
  constexpr int rounds = page_positions / Team<Heads>::teams;
  // All reads come first, so that they are under way together.
  Pack<__half> keys[rounds] = {};
  Pack<__half> values[rounds] = {};
  float biases[rounds];
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    const int slot = round * Team<Heads>::teams + team.index();
    biases[round] = minus_infinity;
    if (slot < oldest || slot >= filled) continue;
    keys[round] = team.own_pack_of(page.keys, slot);
    values[round] = team.own_pack_of(page.values, slot);
    biases[round] = page.biases[slot];
  }
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    sum.add(team.score_of(keys[round]) + biases[round] * log2_of_e, values[round]);
  }
}

/// Blocks are by head (x), sequence (y) and row (z).
template <class Heads>
__global__ void attend_rows(Matrix rows, PagedLayer cache, bool causal, Matrix result) {
  const auto head = static_cast<int>(blockIdx.x);
  const PackedSequence sequence = cache.sequences.list[blockIdx.y];
  const auto own_row = static_cast<int>(blockIdx.z);
  if (own_row >= sequence.rows) return;
  const int row = sequence.first_row + own_row;
  const int keys = visible_keys(sequence, own_row, causal);

  const Team<Heads> team(rows, row, cache, head);
  RunningSum own;
  for (int start = 0; start < keys; start += page_positions) {
    add_page(team, page_of(cache, sequence, head, start), oldest_key(cache.window, keys) - start,
             keys - start, own);
  }
  RunningSum* sums = shared<ThreadSums>().of_thread;
  sums[thread_index()] = own;
  __syncthreads();

  const int column = thread_index();
  if (column >= cache.head_size) return;
  float highest = no_score_yet;
  for (int at = 0; at < block_threads; at += Heads::packs)
    highest = fmaxf(highest, sums[at].highest);
  float total = 0;
  float value = 0;
  for (int at = column / pack_size; at < block_threads; at += Heads::packs) {
    const float fade = exp2f(sums[at].highest - highest);
    total += fade * sums[at].total;
    value += fade * sums[at].values[column % pack_size];
  }
  write(result, row, head * cache.head_size + column, value / total);
}

/// Blocks are by row (x) and sequence (y). The scores wait in the result until all are known.
template <class Heads>
__global__ void weigh_keys(Matrix rows, PagedLayer cache, int head, Matrix result) {
  const PackedSequence sequence = cache.sequences.list[blockIdx.y];
  if (static_cast<int>(blockIdx.x) >= sequence.rows) return;
  const int row = sequence.first_row + static_cast<int>(blockIdx.x);
  auto* weights = address<float>(result, row, 0);
  auto& reduction = shared<BlockReduction>();

  const Team<Heads> team(rows, row, cache, head);
  float highest = no_score_yet;
  for (int start = 0; start < sequence.keys; start += Team<Heads>::teams) {
    const HeadPage page = page_of(cache, sequence, head, start);
    const int key = start + team.index();
    const int slot = key % page_positions;
    const bool exists = key < sequence.keys;
    const float score = team.score_of(exists ? team.own_pack_of(page.keys, slot) : Pack<__half>{});
    if (!exists || team.first() != 0) continue;
    weights[key] = score + page.biases[slot] * log2_of_e;
    highest = fmaxf(highest, weights[key]);
  }
  highest = reduction.over_block<Highest>(highest);

  float total = 0;
  for (int key = thread_index(); key < sequence.keys; key += block_threads) {
    total += exp2f(weights[key] - highest);
  }
  total = reduction.over_block<Sum>(total);
  for (int key = thread_index(); key < result.columns; key += block_threads) {
    weights[key] = key < sequence.keys ? exp2f(weights[key] - highest) / total : 0;
  }
}

}  // namespace

void attend_by_row(cudaStream_t stream, const Matrix& rows, const PagedLayer& cache, bool causal,
                   const Matrix& result) {
  with_heads_of(cache, [&]<class Heads>(Heads) {
    launch<ThreadSums>(stream, dim3(cache.heads, cache.sequences.count, cache.sequences.most_rows),
                       attend_rows<Heads>, rows, cache, causal, result);
  });
}

void attention_weights(cudaStream_t stream, const Matrix& rows, const PagedLayer& cache, int head,
                       const Matrix& result) {
  with_heads_of(cache, [&]<class Heads>(Heads) {
    launch<BlockReduction>(stream, dim3(cache.sequences.most_rows, cache.sequences.count),
                           weigh_keys<Heads>, rows, cache, head, result);
  });
}

}  // namespace troupe::gpu::kernels
