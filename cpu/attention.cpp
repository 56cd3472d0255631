#include "compute/packing.hpp"
#include "cpu/common_backend.hpp"

namespace troupe::cpu {
namespace {

using compute::PackedSequence;
using compute::page_positions;

constexpr int queries_per_task = 48;
// A task in 16-bit integers first copies its keys and values, which only pays for many rows.
constexpr int least_rows_for_int16 = 128;
constexpr int most_int16_rows_per_task = 384;

bool has_half_cache(const Workspace& workspace) {
  return workspace.int8 && workspace.kernels.converts_float16;
}

/// The bytes that one dimension of the keys or values takes in a page.
std::size_t line_bytes(const Workspace& workspace) {
  return page_positions * (has_half_cache(workspace) ? 2 : sizeof(float));
}

/// One layer's part of a page: each head's keys and values, and then the key biases.
std::size_t layer_bytes(const Workspace& workspace, int width) {
  return 2 * width * line_bytes(workspace) + page_positions * sizeof(float);
}

HeadPages head_pages(const Workspace& workspace, const KvView& view, const PackedSequence& sequence,
                     int head) {
  const auto& shape = view.cache.shape;
  const int size = shape.width / view.heads;
  const std::size_t head_bytes = size * line_bytes(workspace);
  std::byte* layer = static_cast<std::byte*>(view.cache.memory.get()) +
                     view.layer * layer_bytes(workspace, shape.width);
  return {layer + 2 * head * head_bytes,
          layer + (2 * head + 1) * head_bytes,
          layer + 2 * view.heads * head_bytes,
          shape.layers * layer_bytes(workspace, shape.width),
          &compute::host_indices(view.packing.pages)[sequence.first_page],
          size,
          has_half_cache(workspace)};
}

/// Some rows of one sequence: the unit of work for one head.
struct Run {
  PackedSequence sequence;
  int row;
  int position;
  int count;
};

/// Cuts each sequence's rows where `length(sequence, position)` says.
template <class Length>
std::vector<Run> runs_of(const compute::Packing& packing, const Length& length) {
  std::vector<Run> runs;
  for (const auto& sequence : compute::host_sequences(packing)) {
    for (int done = 0; done < sequence.rows; done += runs.back().count) {
      const int position = sequence.keys - sequence.rows + done;
      runs.push_back({sequence, sequence.first_row + done, position,
                      std::min(length(sequence, position), sequence.rows - done)});
    }
  }
  return runs;
}

}  // namespace

std::size_t CommonBackend::page_bytes(int layers, int width) const {
  return layers * layer_bytes(workspace_, width);
}

compute::KvCache CommonBackend::make_kv_cache(const compute::KvCacheShape& shape) {
  return {workspace_.arena->allocate(shape.pages * page_bytes(shape.layers, shape.width)), shape};
}

void CommonBackend::store(const Tensor& rows, const Tensor* key_bias, const KvView& view) {
  const int width = view.cache.shape.width;
  const auto runs = runs_of(view.packing, [](const auto&, int position) {
    return page_positions - position % page_positions;
  });
  workspace_.pool.run(static_cast<int>(runs.size()), [&](int task) {
    const Run& run = runs[task];
    for (int head = 0; head < view.heads; ++head) {
      const HeadPages pages = head_pages(workspace_, view, run.sequence, head);
      const float* keys = row_of(rows, run.row) + rows.columns - 2 * width + head * pages.size;
      workspace_.kernels.floats->store(keys, keys + width, stride_of(rows.columns), run.count,
                                       run.position, pages);
    }
    const HeadPages pages = head_pages(workspace_, view, run.sequence, 0);
    auto* biases = reinterpret_cast<float*>(
        pages.biases + pages.table[run.position / page_positions] * pages.page_bytes);
    for (int i = 0; i < run.count; ++i) {
      biases[run.position % page_positions + i] = key_bias ? row_of(*key_bias, 0)[run.row + i] : 0;
    }
  });
}

Tensor CommonBackend::attend(const Tensor& rows, const KvView& view, bool causal) {
  Tensor result = workspace_.tensor(rows.rows, view.cache.shape.width);
  const Int8Kernel& integers = *workspace_.kernels.int8;
  const bool has_int16 = integers.multiply_pairs != nullptr && has_half_cache(workspace_) &&
                         !causal && result.columns == view.heads * panel_columns;
  const auto in_int16 = [&](const PackedSequence& sequence) {
    return has_int16 && sequence.rows >= least_rows_for_int16;
  };
  const auto runs = runs_of(view.packing, [&](const PackedSequence& sequence, int) {
    if (!in_int16(sequence)) return queries_per_task;
    const int tasks = divide_up(sequence.rows, most_int16_rows_per_task);
    return round_up(divide_up(sequence.rows, tasks), rows_per_tile);
  });
  const auto run_count = static_cast<int>(runs.size());
  // Tasks go head by head, so that a head's pages stay in the CPU's cache for its next rows.
  workspace_.pool.run(run_count * view.heads, [&](int task) {
    const Run& run = runs[task % run_count];
    const int head = task / run_count;
    const HeadPages pages = head_pages(workspace_, view, run.sequence, head);
    const Queries queries{row_of(rows, run.row) + head * pages.size,
                          stride_of(rows.columns),
                          run.count,
                          causal ? run.position + 1 : run.sequence.keys,
                          causal,
                          row_of(result, run.row) + head * pages.size,
                          stride_of(result.columns),
                          view.window};
    if (in_int16(run.sequence)) {
      workspace_.kernels.floats->attend_int16(queries, pages, integers);
    } else {
      workspace_.kernels.floats->attend(queries, pages);
    }
  });
  return result;
}

Tensor CommonBackend::attention_weights(const Tensor& rows, const KvView& view, int head) {
  Tensor result = workspace_.tensor(rows.rows, view.packing.most_keys);
  const auto runs = runs_of(view.packing, [](const auto&, int) { return queries_per_task; });
  workspace_.pool.run(static_cast<int>(runs.size()), [&](int task) {
    const Run& run = runs[task];
    const HeadPages pages = head_pages(workspace_, view, run.sequence, head);
    std::fill(row_of(result, run.row), row_of(result, run.row + run.count), 0.0F);
    workspace_.kernels.floats->attention_weights(
        {row_of(rows, run.row) + head * pages.size, stride_of(rows.columns), run.count,
         run.sequence.keys, false, row_of(result, run.row), stride_of(result.columns)},
        pages);
  });
  return result;
}

}  // namespace troupe::cpu
