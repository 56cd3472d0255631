#include <array>
#include <atomic>
#include <cstring>
#include <numeric>
#include <utility>

#include "compute/packing.hpp"
#include "cpu/common_backend.hpp"

namespace troupe::cpu {
namespace {

// A task's rows stay in the second-level cache, beside two panels.
constexpr int row_bytes_per_task = 256 * 1024;
constexpr int least_rows_per_task = 128;
constexpr int most_rows_per_task = 384;
constexpr int weights_per_task = 128 * 1024;

bool is_quantised(const Workspace& workspace, const Weights& weights) {
  return workspace.int8 && !weights.is_exact;
}

/// A view of a matrix's one block of memory. That holds panels of `panel_columns` outputs, filled
/// up with zeros, in the layout of their kernel, and then three numbers for each output.
struct Packed {
  static std::size_t panel_bytes(const Workspace& workspace, const Weights& weights) {
    return (is_quantised(workspace, weights) ? 1 : sizeof(float)) *
           round_up(weights.outputs, panel_columns) * stride_of(weights.inputs);
  }

  static std::size_t bytes(const Workspace& workspace, const Weights& weights) {
    return panel_bytes(workspace, weights) +
           3 * sizeof(float) * round_up(weights.outputs, panel_columns);
  }

  Packed(const Workspace& workspace, const Weights& weights)
      : int8(is_quantised(workspace, weights)),
        depth(stride_of(weights.inputs)),
        strip_columns(int8 ? workspace.kernels.int8->strip_columns
                           : workspace.kernels.floats->strip_columns),
        panels(static_cast<std::byte*>(weights.memory.get())),
        bias(reinterpret_cast<float*>(panels + panel_bytes(workspace, weights))),
        steps(bias + round_up(weights.outputs, panel_columns)),
        sums(reinterpret_cast<std::int32_t*>(steps + round_up(weights.outputs, panel_columns))) {}

  bool int8;
  int depth;
  int strip_columns;
  std::byte* panels;
  float* bias;
  float* steps;        // With int8: what one unit of each output's weights stands for,
  std::int32_t* sums;  // and their sum, which takes the inputs' zero out again.

  /// Where an output's weight for an input is. int8 weights are stored four inputs at a time.
  template <class Weight>
  Weight* at(int output, int input) const {
    constexpr int group = std::is_same_v<Weight, float> ? 1 : 4;
    const int in_strip = output % strip_columns;
    return reinterpret_cast<Weight*>(panels) + static_cast<std::size_t>(output - in_strip) * depth +
           (input / group * strip_columns + in_strip) * group + input % group;
  }

  template <class Weight>
  void scatter(int output, const Weight* row) const {
    constexpr int group = std::is_same_v<Weight, float> ? 1 : 4;
    auto* to = at<Weight>(output, 0);
    const int stride = strip_columns * group;
    for (const Weight* end = row + depth; row < end; row += group, to += stride) {
      std::memcpy(to, row, sizeof(float));
    }
  }
};

/// The finest step at which these weights keep a kernel's sums of `narrow_products` exact for any
/// input. For trained weights and sums of four, it is about a fifth finer than that of 7 bits.
float step_for_narrow_sums(std::span<const float> row, int narrow_products) {
  if (narrow_products == 0) return 0;
  using Four = float __attribute__((vector_size(16)));
  const auto larger = [](Four a, Four b) { return a > b ? a : b; };
  const auto with_neighbour = [](Four a) { return a + Four{a[1], a[0], a[3], a[2]}; };
  Four most{};
  for (std::size_t i = 0; i < row.size(); i += 2 * narrow_products) {
    Four first{};
    Four second{};
    std::memcpy(&first, &row[i], sizeof first);
    if (narrow_products == 4) std::memcpy(&second, &row[i + 4], sizeof second);
    const Four positive = with_neighbour(larger(first, Four{}) + larger(second, Four{}));
    const Four negative = positive - with_neighbour(first + second);
    most = larger(most, larger(positive, negative));
  }
  const float rounding = 0.5F * static_cast<float>(narrow_products);  // Each may gain half a step.
  return std::max(most[0], most[2]) / (narrow_sum_limit - rounding);
}

void pack_panel(const Workspace& workspace, const compute::WeightSource& source, int first,
                const Packed& weights) {
  const int rows = std::min(panel_columns, source.outputs - first);
  std::vector<float> values(static_cast<std::size_t>(panel_columns) * source.inputs);
  source.read(first, std::span(values).first(rows * source.inputs));
  std::vector<float> row(weights.depth);
  std::vector<std::int8_t> steps(weights.depth);
  for (int output = first; output < first + panel_columns; ++output) {
    std::copy_n(&values[(output - first) * source.inputs], source.inputs, row.begin());
    if (!weights.int8) {
      weights.scatter(output, row.data());
      continue;
    }
    const float finest = step_for_narrow_sums(row, workspace.kernels.int8->narrow_products);
    weights.steps[output] =
        workspace.kernels.floats->quantize_weights(row.data(), weights.depth, finest, steps.data());
    weights.sums[output] = std::accumulate(steps.begin(), steps.end(), 0);
    weights.scatter(output, steps.data());
  }
}

/// The left factor of a product: normalised or rectified if asked, and quantised for int8.
struct Operand {
  std::shared_ptr<void> rows;
  std::vector<RowScale> scales;
};

void make_signed(std::span<std::uint8_t> bytes, RowScale& scale) {
  for (std::uint8_t& byte : bytes) byte -= 128;
  scale.zero -= 128;
}

void quantize_into(Operand& operand, const Workspace& workspace, int row, const float* values,
                   std::size_t depth) {
  const std::span bytes(static_cast<std::uint8_t*>(operand.rows.get()) + row * depth, depth);
  operand.scales[row] =
      workspace.kernels.floats->quantize_row(values, static_cast<int>(depth), bytes.data());
  if (workspace.kernels.int8->signed_rows) make_signed(bytes, operand.scales[row]);
}

Operand make_operand(Workspace& workspace, const Tensor& input, const Weights& weights,
                     const compute::Fusion& fusion) {
  const int columns = weights.inputs;
  const bool int8 = is_quantised(workspace, weights);
  const bool is_plain = fusion.norm == nullptr && fusion.rectifier == nullptr;
  if (!int8 && is_plain) return {input.memory, {}};
  const FloatKernels& kernels = *workspace.kernels.floats;
  const std::size_t depth = stride_of(columns);
  Operand operand{workspace.arena->allocate(input.rows * depth * (int8 ? 1 : 4)),
                  std::vector<RowScale>(input.rows)};
  workspace.for_each_row(input.rows, columns, [&](int row) {
    const float* values = row_of(input, row);
    if (!is_plain) {
      thread_local std::vector<float> scratch;
      scratch.resize(depth);
      float* result = int8 ? scratch.data() : static_cast<float*>(operand.rows.get()) + row * depth;
      if (fusion.norm != nullptr) {
        kernels.normalize(values, columns, *fusion.norm, result);
      } else {
        kernels.rectify(values, *fusion.rectifier, result);
      }
      values = result;
    }
    if (int8) quantize_into(operand, workspace, row, values, depth);
  });
  return operand;
}

int tile_rows(const Workspace& workspace, const Packed& weights) {
  return weights.int8 ? workspace.kernels.int8->tile_rows : rows_per_tile;
}

/// A product cut into blocks of rows, all about as large, and of columns.
class Tasks {
 public:
  Tasks(const Workspace& workspace, int rows, int columns, const Packed& weights)
      : rows_(rows),
        columns_(columns),
        columns_each_(round_up(divide_up(weights_per_task, weights.depth), panel_columns)),
        across_(divide_up(columns, columns_each_)) {
    const int row_bytes = weights.depth * (weights.int8 ? 1 : static_cast<int>(sizeof(float)));
    const int most_rows =
        std::clamp(row_bytes_per_task / row_bytes, least_rows_per_task, most_rows_per_task);
    // A narrow matrix is cut into more blocks of rows, so that every thread has a few tasks.
    const int for_threads =
        std::min(divide_up(3 * workspace.pool.threads(), across_), rows / (2 * rows_per_tile));
    const int blocks = std::max({1, divide_up(rows, most_rows), for_threads});
    rows_each_ = round_up(std::max(1, divide_up(rows, blocks)), tile_rows(workspace, weights));
  }

  int count() const { return divide_up(rows_, rows_each_) * across_; }
  int first_column(int task) const { return task % across_ * columns_each_; }
  int end_column(int task) const { return std::min(columns_, first_column(task) + columns_each_); }
  compute::RowRun rows(int task) const {
    const int first = task / across_ * rows_each_;
    return {first, std::min(rows_each_, rows_ - first)};
  }

 private:
  int rows_;
  int columns_;
  int columns_each_;
  int across_;
  int rows_each_;
};

void multiply_tile(const Workspace& workspace, const Operand& operand, const Packed& weights,
                   const compute::Fusion& fusion, const Tensor& result, int row, int column,
                   Lookahead ahead) {
  const int stride = stride_of(result.columns);
  const std::size_t start = static_cast<std::size_t>(row) * weights.depth;
  TileFinish finish{.bias = &weights.bias[column],
                    .activation = fusion.activation,
                    .add = fusion.add_to != nullptr,
                    .results = row_of(result, row) + column,
                    .result_stride = stride,
                    .rows = std::min(tile_rows(workspace, weights), result.rows - row),
                    .columns = std::min(panel_columns, stride - column)};
  for (int i = 0; i < finish.rows; ++i)
    fetch(row_of(result, row + i) + column, sizeof(float) * finish.columns);
  alignas(64) std::array<std::int32_t, most_rows_per_tile * panel_columns> integer_sums;
  alignas(64) std::array<float, rows_per_tile * panel_columns> float_sums;
  if (weights.int8) {
    workspace.kernels.int8->multiply_panel(
        static_cast<const std::uint8_t*>(operand.rows.get()) + start, weights.depth, finish.rows,
        weights.at<std::int8_t>(column, 0), integer_sums.data(), ahead);
    finish.sums = integer_sums.data();
    finish.row_scales = &operand.scales[row];
    finish.column_steps = &weights.steps[column];
    finish.column_sums = &weights.sums[column];
  } else {
    workspace.kernels.floats->multiply_panel(
        static_cast<const float*>(operand.rows.get()) + start, weights.depth, finish.rows,
        weights.at<float>(column, 0), float_sums.data(), finish.columns);
    finish.sums = float_sums.data();
  }
  workspace.kernels.floats->finish_tile(finish);
}

/// One direction of an LSTM, on one thread: a step is too short to share.
void run_lstm(const Workspace& workspace, const Tensor& gates, const Weights& weights,
              const compute::RowRun& run, int way, const Tensor& result) {
  const Packed packed(workspace, weights);
  const int width = weights.inputs;
  const Tensor state = workspace.tensor(2, width);
  float* hidden = row_of(state, 0);
  float* cells = row_of(state, 1);
  std::fill(hidden, row_of(state, 2), 0.0F);
  Tensor sums = workspace.tensor(1, weights.outputs);
  Operand operand{packed.int8 ? workspace.arena->allocate(packed.depth) : state.memory, {{}}};
  const Lookahead already_cached{packed.at<std::int8_t>(0, 0), 0};
  const auto row_at = [&](int step) {
    return run.first_row + (way == 0 ? step : run.rows - 1 - step);
  };
  const auto gates_at = [&](int step) {
    return row_of(gates, row_at(step)) + way * weights.outputs;
  };
  for (int step = 0; step < run.rows; ++step) {
    std::copy_n(gates_at(step), weights.outputs, row_of(sums, 0));
    if (step + 1 < run.rows) fetch(gates_at(step + 1), sizeof(float) * weights.outputs);
    if (packed.int8) quantize_into(operand, workspace, 0, hidden, packed.depth);
    for (int column = 0; column < weights.outputs; column += panel_columns)
      multiply_tile(workspace, operand, packed, {.add_to = &sums}, sums, 0, column, already_cached);
    workspace.kernels.floats->step_lstm_row(row_of(sums, 0), width, cells, hidden);
    std::copy_n(hidden, width, row_of(result, row_at(step)) + way * width);
  }
}

}  // namespace

std::size_t CommonBackend::weight_bytes(std::size_t parameters) const {
  return parameters * (workspace_.int8 ? 1 : sizeof(float));
}

void CommonBackend::prefer_fine_weights() {
  if (workspace_.kernels.int8->finer == nullptr) return;
  workspace_.kernels.int8 = workspace_.kernels.int8->finer;
  workspace_.kernels.name += " fine";
}

std::string CommonBackend::packed_layout() const {
  // Raise it with any change to how a matrix or a filter is rounded or laid out.
  constexpr int revision = 1;
  return "cpu " + workspace_.kernels.name + (workspace_.int8 ? " int8 " : " float32 ") +
         std::to_string(revision);
}

Weights CommonBackend::load(const compute::WeightSource& source) {
  Weights weights{.outputs = source.outputs, .inputs = source.inputs, .is_exact = source.is_exact};
  weights.bytes = Packed::bytes(workspace_, weights);
  weights.memory = workspace_.arena->allocate(weights.bytes);
  const Packed packed(workspace_, weights);
  std::memset(packed.bias, 0, weights.bytes - Packed::panel_bytes(workspace_, weights));
  std::ranges::copy(source.bias, packed.bias);
  workspace_.pool.run(divide_up(source.outputs, panel_columns), [&](int panel) {
    pack_panel(workspace_, source, panel * panel_columns, packed);
  });
  return weights;
}

void CommonBackend::add_embeddings(const Weights& table, const Indices& ids, Tensor& sum) {
  const Packed weights(workspace_, table);
  for (int row = 0; row < sum.rows; ++row) {
    const int id = compute::host_indices(ids)[row];
    float* sums = row_of(sum, row);
    for (int i = 0; i < table.inputs; ++i) {
      sums[i] += weights.int8
                     ? static_cast<float>(*weights.at<std::int8_t>(id, i)) * weights.steps[id]
                     : *weights.at<float>(id, i);
    }
  }
}

Tensor CommonBackend::linear(const Tensor& input, const Weights& weights,
                             const compute::Fusion& fusion) {
  Tensor result = fusion.add_to ? *fusion.add_to : workspace_.tensor(input.rows, weights.outputs);
  const Operand operand = make_operand(workspace_, input, weights, fusion);
  const Packed panels(workspace_, weights);
  const Tasks tasks(workspace_, input.rows, weights.outputs, panels);
  const int threads = std::min(workspace_.pool.threads(), tasks.count());
  const int panel_bytes = panel_columns * panels.depth;
  // A thread claims its next task before it ends this one, so that it can fetch those weights from
  // memory while it multiplies.
  std::atomic<int> unclaimed = threads;
  workspace_.pool.run(threads, [&](int task) {
    bool is_fetched = false;
    for (int column = tasks.first_column(task); task < tasks.count();) {
      const auto [first_row, rows] = tasks.rows(task);
      int next = column + panel_columns;
      if (next >= tasks.end_column(task)) next = tasks.first_column(task = unclaimed++);
      const std::int8_t* upcoming = panels.at<std::int8_t>(task < tasks.count() ? next : column, 0);
      for (int row = 0; row < rows; row += tile_rows(workspace_, panels)) {
        const Lookahead ahead{
            upcoming + panel_bytes / rows * row,
            panel_bytes / rows * std::min(tile_rows(workspace_, panels), rows - row)};
        multiply_tile(workspace_, operand, panels, fusion, result, first_row + row, column,
                      std::exchange(is_fetched, true) ? ahead : Lookahead());
      }
      column = next;
    }
  });
  return result;
}

Tensor CommonBackend::run_two_way_lstm(const Tensor& gates, const std::array<Weights, 2>& recurrent,
                                       const compute::Runs& runs) {
  const auto list = compute::host_runs(runs);
  Tensor result = workspace_.tensor(gates.rows, 2 * recurrent[0].inputs);
  workspace_.pool.run(2 * static_cast<int>(list.size()), [&](int task) {
    run_lstm(workspace_, gates, recurrent[task % 2], list[task / 2], task % 2, result);
  });
  return result;
}

}  // namespace troupe::cpu
