#include "models/campplus/dense_tdnn.hpp"

#include "compute/packing.hpp"
#include "models/campplus/front_end.hpp"
#include "models/campplus/kernels.hpp"

namespace troupe::campplus {
namespace {

using compute::Activation;
using compute::Tensor;

struct BlockShape {
  int layers;
  int dilation;
};

constexpr std::array<BlockShape, 3> block_shapes{{{12, 1}, {24, 2}, {16, 2}}};
constexpr int first_taps = 5;
constexpr int first_stride = 2;
constexpr int first_width = 128;
constexpr int bottleneck_width = 128;
/// The columns that each layer adds.
constexpr int growth = 32;
/// A mask holds for this many rows. It depends on their mean, and on the whole clip's.
constexpr int segment_rows = 100;

layers::Kernel pointwise_kernel(const layers::Loader& loader, const std::string& layer, int outputs,
                                int inputs) {
  layers::Kernel kernel = loader.kernel(layer, outputs, inputs);
  layers::require(kernel.taps == 1, layer + " has more than one tap");
  return kernel;
}

/// For an input that has the rows under the taps side by side.
compute::Weights load_matrix(const layers::Loader& loader, const layers::Kernel& kernel) {
  return loader.load(
      compute::source_of(kernel.weights, kernel.taps * kernel.channels, kernel.bias));
}

/// Each row, and after it zeros up to `columns`, which is a multiple of its width.
Tensor widened(compute::Backend& backend, const Tensor& rows, int columns) {
  const int parts = columns / rows.columns;
  std::vector<std::int32_t> sources(static_cast<std::size_t>(rows.rows) * parts, -1);
  for (int row = 0; row < rows.rows; ++row) sources[row * parts] = row;
  return backend.gather(rows, backend.upload(sources), parts);
}

}  // namespace

/// Where a batch's clips lie among the rows, which is the same for every layer.
struct DenseTdnn::Batch {
  Batch(compute::Backend& backend, std::span<const int> frames_of_clips) {
    std::vector<std::int32_t> taps;
    std::vector<compute::RowRun> clip_list;
    int rows = 0;
    for (int first_frame = 0; const int frames : frames_of_clips) {
      for (int frame = 0; frame < frames; frame += first_stride) {
        for (int seen = frame - first_taps / 2; seen <= frame + first_taps / 2; ++seen)
          taps.push_back(seen >= 0 && seen < frames ? first_frame + seen : -1);
      }
      clip_list.push_back({rows, compute::after_stride(frames, first_stride)});
      rows += clip_list.back().rows;
      first_frame += frames;
    }

    std::vector<compute::RowRun> context_list = clip_list;
    std::vector<std::int32_t> contexts_of_segments;
    std::vector<std::int32_t> masks_of_rows;
    for (int clip = 0, segment = 0; const auto& [first_row, count] : clip_list) {
      for (int first = 0; first < count; first += segment_rows, ++segment) {
        const compute::RowRun run{first_row + first, std::min(segment_rows, count - first)};
        contexts_of_segments.insert(contexts_of_segments.end(),
                                    {clip, static_cast<int>(context_list.size())});
        context_list.push_back(run);
        for (int row = run.first_row; row < run.first_row + run.rows; ++row)
          masks_of_rows.insert(masks_of_rows.end(), {row, rows + segment});
      }
      ++clip;
    }
    frames_under_taps = backend.upload(taps);
    clips = compute::upload_runs(backend, clip_list);
    contexts = compute::upload_runs(backend, context_list);
    context_pairs = backend.upload(contexts_of_segments);
    mask_pairs = backend.upload(masks_of_rows);
  }

  compute::Indices frames_under_taps;
  compute::Runs clips;
  compute::Runs contexts;          ///< The clips, and then their segments.
  compute::Indices context_pairs;  ///< For each segment, its clip and itself among those.
  compute::Indices mask_pairs;     ///< Each row and its segment's mask, where masks follow rows.
};

DenseTdnn::DenseTdnn(const layers::Loader& loader) : backend_(loader.backend) {
  const auto stored = loader.find("xvector.tdnn.linear.weight",
                                  {first_width, FrontEnd::channels * FrontEnd::places, first_taps});
  first_layer_ = load_matrix(
      loader, with_norm(kernel_across(stored, FrontEnd::channels, FrontEnd::places),
                        loader.batch_norm("xvector.tdnn.nonlinear.batchnorm", first_width)));
  int width = first_width;
  for (const auto& [count, dilation] : block_shapes) {
    Block& block = blocks_.emplace_back();
    const std::string number = std::to_string(blocks_.size());
    const std::string prefix = "xvector.block" + number + ".tdnnd";
    for (int layer = 1; layer <= count; ++layer, width += growth)
      block.layers.push_back(load_layer(loader, prefix + std::to_string(layer), width, dilation));
    const std::string transit = "xvector.transit" + number;
    layers::Kernel kernel = pointwise_kernel(loader, transit + ".linear", width / 2, width);
    width /= 2;
    if (blocks_.size() == block_shapes.size())
      kernel = with_norm(kernel, loader.batch_norm("xvector.out_nonlinear.batchnorm", width));
    block.transition = load_projection(loader, transit + ".nonlinear.batchnorm", kernel);
  }
  const layers::Kernel last =
      pointwise_kernel(loader, "xvector.dense.linear", layers::Loader::any, 2 * width);
  embedding_ = loader.load(
      with_norm(last, loader.batch_norm("xvector.dense.nonlinear.batchnorm", last.outputs, false)));
}

DenseTdnn::Projection DenseTdnn::load_projection(const layers::Loader& loader,
                                                 const std::string& norm,
                                                 const layers::Kernel& kernel) {
  const auto [gains, biases] = loader.batch_norm(norm, kernel.channels);
  return {{loader.backend.upload(gains, kernel.channels),
           loader.backend.upload(biases, kernel.channels)},
          load_matrix(loader, kernel)};
}

DenseTdnn::Layer DenseTdnn::load_layer(const layers::Loader& loader, const std::string& name,
                                       int inputs, int dilation) {
  constexpr int mask_width = bottleneck_width / 2;
  const layers::Kernel bottleneck =
      with_norm(pointwise_kernel(loader, name + ".linear1", bottleneck_width, inputs),
                loader.batch_norm(name + ".nonlinear2.batchnorm", bottleneck_width));
  layers::Kernel local = loader.kernel(name + ".cam_layer.linear_local", growth, bottleneck_width);
  local.dilation = dilation;
  // The mask takes the sum of two means. They come side by side, so each weight is there twice.
  const layers::Layout twice{.stored_inputs = {bottleneck_width, 1},
                             .input_at = [](int input) { return input % bottleneck_width; }};
  return {load_projection(loader, name + ".nonlinear1.batchnorm", bottleneck), loader.load(local),
          loader.linear({{name + ".cam_layer.linear1", mask_width}}, 2 * bottleneck_width, twice),
          loader.convolution_as_linear(name + ".cam_layer.linear2", growth, mask_width, 1)};
}

/// Fills the columns after those that the layer reads.
void DenseTdnn::grow(Tensor& rows, const Layer& layer, const Batch& batch) const {
  const auto& [rectifier, weights] = layer.bottleneck;
  const Tensor narrow =
      backend_.linear(rows, weights, {.activation = Activation::relu, .rectifier = &rectifier});
  const Tensor contexts = backend_.gather(
      backend_.pool(narrow, batch.contexts, compute::Statistic::mean), batch.context_pairs, 2);
  const Tensor masks = backend_.linear(
      backend_.linear(contexts, layer.mask_hidden, {.activation = Activation::relu}), layer.mask,
      {});
  const std::array parts{layer.local.apply(backend_, narrow, batch.clips), masks};
  const Tensor pairs = backend_.gather(backend_.concatenate(parts), batch.mask_pairs, 2);
  backend_.copy_columns(backend_.gate(pairs, compute::Gate::plain_times_sigmoid), rows,
                        weights.inputs);
}

std::vector<std::vector<float>> DenseTdnn::embed(
    std::span<const std::span<const Tensor>> clips) const {
  std::vector<Tensor> stretches;
  std::vector<int> frames;
  for (const std::span<const Tensor> clip : clips) {
    stretches.insert(stretches.end(), clip.begin(), clip.end());
    frames.push_back(0);
    for (const Tensor& stretch : clip) frames.back() += stretch.rows;
  }
  const Batch batch(backend_, frames);
  Tensor rows = backend_.linear(
      backend_.gather(backend_.concatenate(stretches), batch.frames_under_taps, first_taps),
      first_layer_, {.activation = Activation::relu});
  for (const Block& block : blocks_) {
    const auto& [rectifier, weights] = block.transition;
    rows = widened(backend_, rows, weights.inputs);
    for (const Layer& layer : block.layers) grow(rows, layer, batch);
    const Activation activation = &block == &blocks_.back() ? Activation::relu : Activation::none;
    rows = backend_.linear(rows, weights, {.activation = activation, .rectifier = &rectifier});
  }

  Tensor statistics = widened(backend_, backend_.pool(rows, batch.clips, compute::Statistic::mean),
                              2 * rows.columns);
  backend_.copy_columns(backend_.pool(rows, batch.clips, compute::Statistic::deviation), statistics,
                        rows.columns);
  const compute::Runs all =
      compute::upload_runs(backend_, std::array{compute::RowRun{0, statistics.rows}});
  const std::vector<float> values = backend_.download(embedding_.apply(backend_, statistics, all));
  const int size = embedding_.filter.outputs;
  std::vector<std::vector<float>> embeddings;
  for (auto next = values.begin(); next != values.end(); next += size)
    embeddings.emplace_back(next, next + size);
  return embeddings;
}

}  // namespace troupe::campplus
