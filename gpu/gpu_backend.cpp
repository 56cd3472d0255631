#include <algorithm>
#include <cstring>
#include <utility>

#include "gpu/blas.hpp"
#include "gpu/gpu.hpp"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kv_pages.hpp"
#include "gpu/pool.hpp"
#include "troupe/error.hpp"

namespace troupe::gpu {
namespace {

using compute::Activation;
using compute::Indices;
using compute::KvView;
using compute::Tensor;
using compute::Weights;

constexpr int values_loaded_at_once = 1 << 20;
/// A batch whose sequences have at most this many rows uses `attend_by_row`, not tiles.
constexpr int most_rows_attended_singly = 4;

struct StoredWeights {
  Tensor matrix;  // With padding rows, so that a product has whole packs.
  std::optional<Tensor> bias;
};

const StoredWeights& stored(const Weights& weights) {
  return *static_cast<const StoredWeights*>(weights.memory.get());
}

template <class Value = std::int32_t>
const Value* values_of(const Indices& indices) {
  return static_cast<const Value*>(indices.memory.get());
}

Sequences sequences_of(const compute::Packing& packing) {
  constexpr int fields = sizeof(compute::PackedSequence) / sizeof(std::int32_t);
  return {values_of<compute::PackedSequence>(packing.sequences), packing.sequences.size / fields,
          packing.most_rows};
}

RowRuns runs_of(const compute::Runs& runs) {
  return {values_of<compute::RowRun>(runs.list), runs.list.size / 2, runs.most_rows};
}

kernels::Norm norm_of(const compute::Norm& norm) {
  return {matrix_of(norm.gain), matrix_of(norm.bias), norm.centres, norm.epsilon};
}

Matrix matrix_or_none(const Tensor* tensor) { return tensor ? matrix_of(*tensor) : Matrix(); }

void require_of_heads(int count, const char* things, int most) {
  if (count <= most) return;
  throw Error(ErrorCode::model_unavailable,
              "the model's attention heads have " + std::to_string(count) + " " + things +
                  ", and a GPU takes at most " + std::to_string(most));
}

/// What is uploaded is float32, and so are the sums that build on it and the logits. What only
/// passes from one product to the next is float16.
class GpuBackend final : public compute::Backend {
 public:
  GpuBackend(int card, Pooling pooling)
      : pool_(card, pooling),
        stream_(card),
        blas_(stream_, pool_.allocate(Blas::workspace_bytes)) {}

  Weights load(const compute::WeightSource& source) override {
    auto weights = std::make_shared<StoredWeights>(
        StoredWeights{pool_.tensor(Format::float16, padded(source.outputs), source.inputs)});
    if (!source.bias.empty()) weights->bias = upload(source.bias, source.outputs);
    const int rows_at_once = divide_up(values_loaded_at_once, source.inputs);
    std::vector<float> values;
    for (int row = 0; row < source.outputs; row += rows_at_once) {
      const int rows = std::min(rows_at_once, source.outputs - row);
      values.resize(static_cast<std::size_t>(rows) * source.inputs);
      source.read(row, values);
      copy(upload(values, source.inputs), slice_of(weights->matrix, row, rows));
    }
    return {weights, source.outputs, source.inputs};
  }

  /// Stored as a matrix in which each tap's channels are padded to whole packs.
  compute::Filter load_filter(const compute::WeightSource& source, int taps) override {
    const int channels = source.inputs / taps;
    const auto read = [&](int first_row, std::span<float> rows) {
      const std::size_t count = rows.size() / padded(channels);
      std::vector<float> values(count * channels);
      source.read(first_row, values);
      std::ranges::fill(rows, 0.0F);
      for (std::size_t tap = 0; tap < count; ++tap)
        std::copy_n(&values[tap * channels], channels, &rows[tap * padded(channels)]);
    };
    return {load({source.outputs, taps * padded(channels), read, source.bias}).memory,
            source.outputs, channels, taps};
  }

  Tensor upload(std::span<const float> values, int columns) override {
    Tensor tensor =
        pool_.tensor(Format::float32, static_cast<int>(values.size() / columns), columns);
    const Matrix& matrix = matrix_of(tensor);
    std::vector<float> spread;
    if (matrix.stride != columns && matrix.rows > 1) {
      spread.resize(matrix.bytes() / sizeof(float));
      for (std::size_t row = 0; std::cmp_less(row, matrix.rows); ++row) {
        std::copy_n(&values[row * columns], columns, &spread[row * matrix.stride]);
      }
      values = spread;
    }
    stream_.upload(std::as_bytes(values), matrix.data);
    return tensor;
  }

  Indices upload(std::span<const std::int32_t> values) override {
    return {stream_.gather_for_upload(values, pool_), static_cast<int>(values.size())};
  }

  std::vector<float> download(const Tensor& tensor) override {
    const Tensor floats = in_format(Format::float32, tensor);
    const Matrix& matrix = matrix_of(floats);
    std::vector<float> values(matrix.bytes() / sizeof(float));
    stream_.download(matrix.data, std::as_writable_bytes(std::span(values)));
    const std::size_t columns = matrix.columns;
    for (std::size_t row = 1; std::cmp_less(row, matrix.rows) && matrix.stride != matrix.columns;
         ++row) {
      std::memmove(&values[row * columns], &values[row * matrix.stride], columns * sizeof(float));
    }
    values.resize(matrix.rows * columns);
    return values;
  }

  void synchronize() override { stream_.wait(); }

  // The block is released at once, and the pool keeps its memory.
  void reserve(std::size_t bytes) override { pool_.allocate(bytes); }

  void earmark(std::size_t bytes) override { pool_.earmark(bytes); }

  std::size_t weight_bytes(std::size_t parameters) const override {
    return parameters * static_cast<int>(Format::float16);
  }

  std::size_t page_bytes(int layers, int width) const override {
    return layers * layer_bytes(width);
  }

  compute::KvCache make_kv_cache(const compute::KvCacheShape& shape) override {
    return {std::make_shared<KvPages>(pool_, shape.pages, page_bytes(shape.layers, shape.width)),
            shape};
  }

  Tensor slice(const Tensor& tensor, int first_row, int rows) override {
    return slice_of(tensor, first_row, rows);
  }

  Tensor concatenate(std::span<const Tensor> parts) override {
    int rows = 0;
    Format format = Format::float16;
    for (const Tensor& part : parts) {
      rows += part.rows;
      format = std::max(format, matrix_of(part).format);
    }
    // Neighbouring slices need no copy, as when a batch passes from one encoder layer to the next.
    if (std::ranges::adjacent_find(parts, std::not_fn(are_neighbours)) == parts.end())
      return slice_of(parts.front(), 0, rows);
    Tensor result = pool_.tensor(format, rows, parts.front().columns);
    for (int row = 0; const Tensor& part : parts) {
      copy(part, slice_of(result, row, part.rows));
      row += part.rows;
    }
    return result;
  }

  Tensor reshape(const Tensor& tensor, int columns) override { return reshaped(tensor, columns); }

  Tensor gather(const Tensor& table, const Indices& rows, int taps) override {
    Tensor result = pool_.tensor(matrix_of(table).format, rows.size / taps, table.columns * taps);
    kernels::gather(stream_.use(), matrix_of(table), values_of(rows), matrix_of(result));
    return result;
  }

  void copy_columns(const Tensor& part, Tensor& whole, int first_column) override {
    kernels::copy_columns(stream_.use(), matrix_of(part), matrix_of(whole), first_column);
  }

  void add_embeddings(const Weights& table, const Indices& ids, Tensor& sum) override {
    kernels::add_embeddings(stream_.use(), matrix_of(stored(table).matrix), values_of(ids),
                            matrix_of(sum));
  }

  Tensor linear(const Tensor& input, const Weights& weights,
                const compute::Fusion& fusion) override {
    const auto& [matrix, bias] = stored(weights);
    const kernels::Epilogue epilogue{bias ? matrix_of(*bias) : Matrix(), fusion.activation,
                                     matrix_or_none(fusion.add_to)};
    const bool finishes_in_place =
        !fusion.add_to && (bias || fusion.activation != Activation::none);
    const Tensor factor = factor_of(input, fusion);
    const Tensor product = pool_.tensor(finishes_in_place ? Format::float16 : Format::float32,
                                        input.rows, weights.outputs);
    blas_.multiply(matrix_of(factor), matrix_of(matrix), matrix_of(product));
    Tensor result = fusion.add_to ? *fusion.add_to : product;
    if (finishes_in_place || fusion.add_to) {
      kernels::finish_product(stream_.use(), matrix_of(product), epilogue, matrix_of(result));
    }
    return result;
  }

  Tensor convolve(const Tensor& input, const compute::Filter& filter, const compute::Runs& runs,
                  const compute::Convolution& how) override {
    const Weights weights{filter.memory};
    const auto& [matrix, bias] = stored(weights);
    // The product has a row for each of the result's places.
    const int places = compute::after_stride(how.across.places, how.across.stride);
    const auto by_place = [&](const Tensor* tensor) {
      return tensor && places > 1 ? matrix_of(reshaped(*tensor, filter.outputs))
                                  : matrix_or_none(tensor);
    };
    const Tensor factor = pool_.tensor(Format::float16, input.rows * places, matrix.columns);
    kernels::spread_taps(stream_.use(), matrix_of(input), runs_of(runs),
                         {filter.taps, how.dilation, how.leak, how.across}, matrix_of(factor));
    Tensor result = pool_.tensor(Format::float32, input.rows, places * filter.outputs);
    const Matrix product = by_place(&result);
    blas_.multiply(matrix_of(factor), matrix_of(matrix), product);
    kernels::finish_product(stream_.use(), product,
                            {bias ? matrix_of(*bias) : Matrix(), Activation::none,
                             by_place(how.addends[0]), by_place(how.addends[1])},
                            product);
    if (how.activation != Activation::none)
      kernels::finish_product(stream_.use(), product, {.activation = how.activation}, product);
    return result;
  }

  Tensor convolve_depthwise(const Tensor& input, const Tensor& filter, const compute::Runs& runs,
                            const compute::Sliding& how) override {
    Tensor result = pool_.tensor(Format::float16, compute::after_stride(input.rows, how.stride),
                                 compute::after_stride(how.width, how.stride) * filter.columns);
    kernels::convolve_depthwise(stream_.use(), matrix_of(input), matrix_of(filter), runs_of(runs),
                                how, matrix_of(result));
    return result;
  }

  Tensor add(const Tensor& left, const Tensor& right, Activation activation) override {
    Tensor result = pool_.tensor(Format::float16, left.rows, left.columns);
    kernels::add(stream_.use(), matrix_of(left), matrix_of(right), activation, matrix_of(result));
    return result;
  }

  Tensor activate(const Tensor& input, Activation activation) override {
    Tensor result = pool_.tensor(Format::float16, input.rows, input.columns);
    kernels::finish_product(stream_.use(), matrix_of(input), {.activation = activation},
                            matrix_of(result));
    return result;
  }

  Tensor multiply_add(const Tensor& left, const Tensor& right, const Tensor& addend) override {
    Tensor result = pool_.tensor(Format::float32, left.rows, left.columns);
    kernels::multiply_add(stream_.use(), matrix_of(left), matrix_of(right), matrix_of(addend),
                          matrix_of(result));
    return result;
  }

  Tensor step_lstm(const Tensor& gates, Tensor& cells) override {
    Tensor hidden = pool_.tensor(Format::float16, cells.rows, cells.columns);
    kernels::step_lstm(stream_.use(), matrix_of(gates), matrix_of(cells), matrix_of(hidden));
    return hidden;
  }

  Tensor run_two_way_lstm(const Tensor& gates, const std::array<Weights, 2>& recurrent,
                          const compute::Runs& runs) override {
    const int width = recurrent[0].inputs;
    if (width > kernels::widest_lstm) {
      throw Error(ErrorCode::model_unavailable, "the model's LSTM has " + std::to_string(width) +
                                                    " cells, and a GPU takes at most " +
                                                    std::to_string(kernels::widest_lstm));
    }
    const auto recurrence_of = [](const Weights& weights) {
      const auto& [matrix, bias] = stored(weights);
      return kernels::Recurrence{matrix_of(matrix), bias ? matrix_of(*bias) : Matrix()};
    };
    Tensor result = pool_.tensor(Format::float16, gates.rows, 2 * width);
    kernels::run_two_way_lstm(stream_.use(), matrix_of(gates), recurrence_of(recurrent[0]),
                              recurrence_of(recurrent[1]), runs_of(runs), matrix_of(result));
    return result;
  }

  Tensor normalize_runs(const Tensor& input, const compute::Norm& norm, const compute::Runs& runs,
                        const compute::RunActivation& after) override {
    Tensor result = pool_.tensor(Format::float32, input.rows, input.columns);
    kernels::normalize_runs(stream_.use(), matrix_of(input), norm_of(norm), runs_of(runs),
                            after.leak, matrix_or_none(after.snake), matrix_of(result));
    return result;
  }

  Tensor pool(const Tensor& input, const compute::Runs& runs,
              compute::Statistic statistic) override {
    Tensor result = pool_.tensor(Format::float32, runs_of(runs).count, input.columns);
    kernels::pool(stream_.use(), matrix_of(input), runs_of(runs), statistic, matrix_of(result));
    return result;
  }

  Tensor normalize(const Tensor& input, const compute::Norm& norm,
                   const compute::AfterNorm& after) override {
    Tensor result = normalized(input, norm, Format::float32);
    if (after.activation != Activation::none || after.addend) {
      kernels::finish_product(stream_.use(), matrix_of(result),
                              {{}, after.activation, matrix_or_none(after.addend)},
                              matrix_of(result));
    }
    return result;
  }

  Tensor gate(const Tensor& input, compute::Gate kind) override {
    Tensor result = pool_.tensor(Format::float16, input.rows, input.columns / 2);
    kernels::gate(stream_.use(), matrix_of(input), kind, matrix_of(result));
    return result;
  }

  void rotate(Tensor& rows, const Tensor& rotations, int heads) override {
    kernels::rotate(stream_.use(), matrix_of(rows), matrix_of(rotations), heads);
  }

  Tensor attend_nearby(const Tensor& rows, const compute::Runs& runs,
                       const compute::Neighbourhood& near) override {
    require_of_heads(near.width_of(rows) / near.heads, "values", kernels::largest_head);
    require_of_heads(near.reach, "neighbours on each side", kernels::longest_reach);
    Tensor result =
        pool_.tensor(Format::float16, rows.rows, rows.columns - 2 * near.width_of(rows));
    kernels::attend_nearby(stream_.use(), matrix_of(rows), runs_of(runs), near.heads, near.reach,
                           matrix_of(result));
    return result;
  }

  Tensor attend_relative(const Tensor& rows, const compute::Runs& runs,
                         const compute::RelativePositions& positions) override {
    require_of_heads(rows.columns / 3 / positions.heads, "values", kernels::largest_head);
    Tensor result = pool_.tensor(Format::float16, rows.rows, rows.columns / 3);
    kernels::attend_relative(
        stream_.use(), matrix_of(rows), runs_of(runs),
        {matrix_of(positions.keys), matrix_of(positions.query_bias), positions.heads},
        matrix_of(result));
    return result;
  }

  void store(const Tensor& rows, const Tensor* key_bias, const KvView& view) override {
    kernels::store(stream_.use(), matrix_of(rows), matrix_or_none(key_bias), layer_of(view));
  }

  Tensor attend(const Tensor& rows, const KvView& view, bool causal) override {
    Tensor result = pool_.tensor(Format::float16, rows.rows, view.cache.shape.width);
    const auto kernel = view.packing.most_rows > most_rows_attended_singly ? kernels::attend_by_tile
                                                                           : kernels::attend_by_row;
    kernel(stream_.use(), matrix_of(rows), layer_of(view), causal, matrix_of(result));
    return result;
  }

  Tensor attention_weights(const Tensor& rows, const KvView& view, int head) override {
    Tensor result = pool_.tensor(Format::float32, rows.rows, view.packing.most_keys);
    kernels::attention_weights(stream_.use(), matrix_of(rows), layer_of(view), head,
                               matrix_of(result));
    return result;
  }

  void add_alignment(const Tensor& weights, const compute::Packing& packing, Tensor& sum) override {
    const Tensor scratch = pool_.tensor(Format::float32, sum.rows, sum.columns);
    kernels::add_alignment(stream_.use(), matrix_of(weights), sequences_of(packing),
                           matrix_of(scratch), matrix_of(sum));
  }

  std::vector<compute::Choice> sample(const Tensor& logits, const Tensor& masks,
                                      std::span<const compute::Sampler> samplers) override {
    std::vector<compute::Choice> choices(logits.rows);
    const auto choice_bytes = std::as_writable_bytes(std::span(choices));
    const auto choices_there = pool_.allocate(choice_bytes.size());
    kernels::sample(stream_.use(), matrix_of(logits), matrix_of(masks), samplers,
                    static_cast<compute::Choice*>(choices_there.get()));
    stream_.download(choices_there.get(), choice_bytes);
    return choices;
  }

 private:
  PagedLayer layer_of(const KvView& view) {
    const compute::KvCacheShape& shape = view.cache.shape;
    const int head_size = shape.width / view.heads;
    require_of_heads(head_size, "values", kernels::largest_head);
    auto& pages = *static_cast<KvPages*>(view.cache.memory.get());
    return {.page_addresses = pages.addresses_up_to(view.packing.end_page, pool_, stream_),
            .offset = view.layer * layer_bytes(shape.width),
            .heads = view.heads,
            .head_size = head_size,
            .sequences = sequences_of(view.packing),
            .pages = values_of(view.packing.pages),
            .window = view.window};
  }

  void copy(const Tensor& from, const Tensor& to) {
    kernels::copy(stream_.use(), matrix_of(from), matrix_of(to));
  }

  Tensor in_format(Format format, const Tensor& tensor) {
    if (matrix_of(tensor).format == format) return tensor;
    Tensor result = pool_.tensor(format, tensor.rows, tensor.columns);
    copy(tensor, result);
    return result;
  }

  Tensor normalized(const Tensor& input, const compute::Norm& norm, Format format) {
    Tensor result = pool_.tensor(format, input.rows, input.columns);
    kernels::normalize(stream_.use(), matrix_of(input), norm_of(norm), matrix_of(result));
    return result;
  }

  /// The left factor of a product.
  Tensor factor_of(const Tensor& input, const compute::Fusion& fusion) {
    if (fusion.norm) return normalized(input, *fusion.norm, Format::float16);
    if (!fusion.rectifier) return in_format(Format::float16, input);
    const auto& [gain, bias] = *fusion.rectifier;
    Tensor result = pool_.tensor(Format::float16, input.rows, gain.columns);
    kernels::rectify(stream_.use(), matrix_of(input), matrix_of(gain), matrix_of(bias),
                     matrix_of(result));
    return result;
  }

  Pool pool_;  // Destroyed last, once the stream has finished with it.
  Stream stream_;
  Blas blas_;
};

}  // namespace

std::unique_ptr<compute::Backend> make_backend(int card, Pooling pooling) {
  return std::make_unique<GpuBackend>(card, pooling);
}

}  // namespace troupe::gpu
