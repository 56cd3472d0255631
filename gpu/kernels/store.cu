#include "gpu/kernels/pages.cuh"

namespace troupe::gpu::kernels {
namespace {

/// A block for each row (x) of each sequence (y). A thread moves `Run` values at a time.
template <int Run>
__global__ void store_rows(Matrix rows, Matrix key_bias, PagedLayer cache) {
  const PackedSequence sequence = cache.sequences.list[blockIdx.y];
  const auto own_row = static_cast<int>(blockIdx.x);
  if (own_row >= sequence.rows) return;
  const int row = sequence.first_row + own_row;
  const int position = sequence.keys - sequence.rows + own_row;
  const int slot = position % page_positions;
  const int width = cache.heads * cache.head_size;

  for (int at = thread_index() * Run; at < 2 * width; at += block_threads * Run) {
    const HeadPage page = page_of(cache, sequence, at % width / cache.head_size, position);
    __half* to =
        (at < width ? page.keys : page.values) + slot * cache.head_size + at % cache.head_size;
    const int column = rows.columns - 2 * width + at;
    if constexpr (Run == pack_size) {
      put_pack(convert<__half>(read_pack(rows, row, column)), to);
    } else {
      *to = static_cast<__half>(read(rows, row, column));
    }
    if (at == 0) page.biases[slot] = key_bias.data ? read(key_bias, 0, row) : 0;
  }
}

}  // namespace

void store(cudaStream_t stream, const Matrix& rows, const Matrix& key_bias,
           const PagedLayer& cache) {
  const bool whole_packs = cache.head_size % pack_size == 0 && rows.columns % pack_size == 0;
  launch(stream, dim3(cache.sequences.most_rows, cache.sequences.count),
         whole_packs ? store_rows<pack_size> : store_rows<1>, rows, key_bias, cache);
}

}  // namespace troupe::gpu::kernels
