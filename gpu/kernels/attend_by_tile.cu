#include "gpu/kernels/pages.cuh"
#include "gpu/kernels/reduce.cuh"
#include "gpu/kernels/tensor_cores.cuh"

// A block serves one head of a tile of rows, 16 for each warp. It goes through the sequence a page
// at a time with a running softmax, so the scores never leave its registers.
namespace troupe::gpu::kernels {
namespace {

constexpr int warp_rows = 16;
constexpr int tile_rows = warp_rows * block_warps;

template <class Heads>
struct SharedPage {
  // The extra pack puts the rows of a square in different memory banks.
  __half keys[page_positions][Heads::room + pack_size];
  __half values[page_positions][Heads::room + pack_size];
  float biases[page_positions];
};

/// A thread's share of a page, read while the one before it is in use. Slots that are not filled
/// hold anything, so they become zeros with a bias that hides them.
template <class Heads>
class FetchedPage {
 public:
  __device__ FetchedPage(const HeadPage& page, int size, int filled) {
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
      if (slot(round) >= filled) continue;
      keys_[round] = Heads::read(page.keys, size, slot(round), first());
      values_[round] = Heads::read(page.values, size, slot(round), first());
    }
    if (thread_index() < page_positions && thread_index() < filled) {
      bias_ = page.biases[thread_index()];
    }
  }

  __device__ void share(SharedPage<Heads>& page) const {
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
      put_pack(keys_[round], &page.keys[slot(round)][first()]);
      put_pack(values_[round], &page.values[slot(round)][first()]);
    }
    if (thread_index() < page_positions) page.biases[thread_index()] = bias_ * log2_of_e;
  }

 private:
  static constexpr int rounds = page_positions * Heads::packs / block_threads;

  __device__ static int slot(int round) {
    return (round * block_threads + thread_index()) / Heads::packs;
  }
  __device__ static int first() { return thread_index() % Heads::packs * pack_size; }

  Pack<__half> keys_[rounds] = {};
  Pack<__half> values_[rounds] = {};
  float bias_ = minus_infinity;
};

/// What one lane holds of its warp's 16 rows: one row of the upper eight and one of the lower, and
/// in each of those, two columns of every eight.
template <class Heads>
class WarpRows {
 public:
  __device__ WarpRows(const PackedSequence& sequence, const PagedLayer& cache, int head)
      : sequence_(sequence),
        size_(Heads::size(cache)),
        head_start_(head * size_),
        scale_(score_scale(cache)),
        window_(cache.window) {}

  __device__ bool any() const { return first_row() < sequence_.rows; }

  __device__ void read_queries(const Matrix& rows) {
    const auto query = [&](int half, int column) {
      if (row(half) >= sequence_.rows || column >= size_) return 0.0F;
      return read(rows, sequence_.first_row + row(half), head_start_ + column);
    };
#pragma unroll
    for (int square = 0; square < 4 * head_steps; ++square) {
      const int column = square / 2 * 8 + own_column();
      queries_[square / 4].at[square % 4] =
          square_from(query(square % 2, column), query(square % 2, column + 1));
    }
  }

  __device__ void add_page(const SharedPage<Heads>& page, int start, bool causal) {
    Sums scores[page_positions / 8] = {};
    score(page, scores);
    if (causal) hide_unseen_keys(start, scores);
    turn_into_weights(0, scores);
    turn_into_weights(1, scores);
    add_values(page, scores);
  }

  __device__ void write_result(const Matrix& result) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const float share = 1 / over_lanes<Sum, lanes_in_row>(totals_[half]);
#pragma unroll
      for (int i = 0; i < Heads::room / 4; ++i) {
        const int column = i / 2 * 8 + own_column() + i % 2;
        if (row(half) >= sequence_.rows || column >= size_) continue;
        write(result, sequence_.first_row + row(half), head_start_ + column,
              sums_[i / 2].at[2 * half + i % 2] * share);
      }
    }
  }

 private:
  static constexpr int lanes_in_row = 4;
  static constexpr int head_steps = Heads::room / 16;
  static constexpr int key_steps = page_positions / 16;
  static constexpr int own_keys = page_positions / lanes_in_row;
  using Scores = Sums[page_positions / 8];

  __device__ static int first_row() {
    return static_cast<int>(blockIdx.x) * tile_rows + warp_index() * warp_rows;
  }
  __device__ static int row(int half) {
    return first_row() + 8 * half + lane_index() / lanes_in_row;
  }
  __device__ static int own_column() { return lane_index() % lanes_in_row * 2; }
  /// The slot of the lane's `i`th key, and that key's score in one of its rows.
  __device__ static int slot(int i) { return i / 2 * 8 + own_column() + i % 2; }
  __device__ static float& score_at(Scores& scores, int half, int i) {
    return scores[i / 2].at[2 * half + i % 2];
  }

  __device__ void score(const SharedPage<Heads>& page, Scores& scores) const {
    const int lane = lane_index();
#pragma unroll
    for (int step = 0; step < head_steps; ++step) {
#pragma unroll
      for (int keys = 0; keys < key_steps; ++keys) {
        const FourSquares key = load_squares(
            &page.keys[16 * keys + lane / 16 * 8 + lane % 8][16 * step + lane / 8 % 2 * 8]);
        multiply_add(queries_[step], key.at[0], key.at[1], scores[2 * keys]);
        multiply_add(queries_[step], key.at[2], key.at[3], scores[2 * keys + 1]);
      }
    }
#pragma unroll
    for (int i = 0; i < own_keys; ++i) {
      const float bias = page.biases[slot(i)];
      score_at(scores, 0, i) = score_at(scores, 0, i) * scale_ + bias;
      score_at(scores, 1, i) = score_at(scores, 1, i) * scale_ + bias;
    }
  }

  __device__ void hide_unseen_keys(int start, Scores& scores) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int visible = visible_keys(sequence_, row(half), true);
      const int oldest = oldest_key(window_, visible);
#pragma unroll
      for (int i = 0; i < own_keys; ++i) {
        const int key = start + slot(i);
        if (key < oldest || key >= visible) score_at(scores, half, i) = minus_infinity;
      }
    }
  }

  /// Also scales down the sums of earlier pages, if this page has a higher score.
  __device__ void turn_into_weights(int half, Scores& scores) {
    float highest = highest_[half];
#pragma unroll
    for (int i = 0; i < own_keys; ++i) highest = fmaxf(highest, score_at(scores, half, i));
    highest = over_lanes<Highest, lanes_in_row>(highest);
    const float fade = exp2f(highest_[half] - highest);
    highest_[half] = highest;
    totals_[half] *= fade;
#pragma unroll
    for (int i = 0; i < Heads::room / 4; ++i) sums_[i / 2].at[2 * half + i % 2] *= fade;
#pragma unroll
    for (int i = 0; i < own_keys; ++i) {
      float& score = score_at(scores, half, i);
      score = exp2f(score - highest);
      totals_[half] += score;
    }
  }

  __device__ void add_values(const SharedPage<Heads>& page, const Scores& weights) {
    const int lane = lane_index();
#pragma unroll
    for (int keys = 0; keys < key_steps; ++keys) {
      const float* left = weights[2 * keys].at;
      const float* right = weights[2 * keys + 1].at;
      const FourSquares weight{{square_from(left[0], left[1]), square_from(left[2], left[3]),
                                square_from(right[0], right[1]), square_from(right[2], right[3])}};
#pragma unroll
      for (int step = 0; step < head_steps; ++step) {
        const FourSquares value =
            load_transposed_squares(&page.values[16 * keys + lane % 16][16 * step + lane / 16 * 8]);
        multiply_add(weight, value.at[0], value.at[1], sums_[2 * step]);
        multiply_add(weight, value.at[2], value.at[3], sums_[2 * step + 1]);
      }
    }
  }

  PackedSequence sequence_;
  int size_;
  int head_start_;
  float scale_;
  int window_;
  FourSquares queries_[head_steps] = {};
  Sums sums_[Heads::room / 8] = {};
  float highest_[2] = {no_score_yet, no_score_yet};
  float totals_[2] = {};  // Of this lane's keys only.
};

/// Blocks are by tile (x), head (y) and sequence (z), so that neighbours read the same pages. With
/// small heads, registers are held to what lets two blocks share a multiprocessor.
template <class Heads>
__global__ void __launch_bounds__(block_threads, Heads::room <= 64 ? 2 : 1)
    attend_tiles(Matrix rows, PagedLayer cache, bool causal, Matrix result) {
  const int first_row = static_cast<int>(blockIdx.x) * tile_rows;
  const auto head = static_cast<int>(blockIdx.y);
  const PackedSequence sequence = cache.sequences.list[blockIdx.z];
  if (first_row >= sequence.rows) return;
  const int keys = visible_keys(sequence, first_row + tile_rows - 1, causal);
  const auto fetch = [&](int start) {
    return FetchedPage<Heads>(page_of(cache, sequence, head, start), cache.head_size, keys - start);
  };

  FetchedPage<Heads> fetched = fetch(0);
  WarpRows<Heads> own(sequence, cache, head);
  own.read_queries(rows);
  auto& page = shared<SharedPage<Heads>>();
  for (int start = 0; start < keys; start += page_positions) {
    fetched.share(page);
    __syncthreads();
    if (start + page_positions < keys) fetched = fetch(start + page_positions);
    if (own.any()) own.add_page(page, start, causal);
    __syncthreads();
  }
  if (own.any()) own.write_result(result);
}

}  // namespace

void attend_by_tile(cudaStream_t stream, const Matrix& rows, const PagedLayer& cache, bool causal,
                    const Matrix& result) {
  const dim3 blocks(divide_up(cache.sequences.most_rows, tile_rows), cache.heads,
                    cache.sequences.count);
  with_heads_of(cache, [&]<class Heads>(Heads) {
    launch<SharedPage<Heads>>(stream, blocks, attend_tiles<Heads>, rows, cache, causal, result);
  });
}

}  // namespace troupe::gpu::kernels
