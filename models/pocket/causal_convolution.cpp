#include "models/pocket/causal_convolution.hpp"

#include <algorithm>

#include "compute/packing.hpp"
#include "models/pocket/exact_weights.hpp"

namespace troupe::pocket {
namespace {

using compute::RowRun;
using compute::Tensor;

/// Each stream's rows, with the `kept` rows of its history before them.
struct WithHistories {
  Tensor table;
  std::vector<RowRun> runs;  ///< Where each history starts, and how many rows follow it.
};

/// It leaves each stream's last rows as its new history.
WithHistories after_histories(compute::Backend& backend, const Tensor& input,
                              const Streams& streams, std::size_t number, int kept,
                              bool repeats_first_row) {
  std::vector<Tensor> parts;
  std::vector<RowRun> runs;
  std::vector<std::int32_t> to_keep;
  for (int stream = 0, first_row = 0; stream < std::ssize(streams.frames); ++stream) {
    History& history = *streams.histories[stream];
    if (history.size() <= number) history.resize(number + 1);
    if (history[number].rows == 0) {
      const std::vector<std::int32_t> start(kept, repeats_first_row ? first_row : -1);
      history[number] = backend.gather(input, backend.upload(start), 1);
    }
    const int rows = input.rows / streams.all_frames * streams.frames[stream];
    parts.insert(parts.end(), {history[number], backend.slice(input, first_row, rows)});
    runs.push_back({first_row + stream * kept, rows});
    for (int row = 0; row < kept; ++row) to_keep.push_back(runs.back().first_row + rows + row);
    first_row += rows;
  }
  const Tensor table = backend.concatenate(parts);
  const Tensor last_rows = backend.gather(table, backend.upload(to_keep), 1);
  for (int stream = 0; History * history : streams.histories)
    (*history)[number] = backend.slice(last_rows, kept * stream++, kept);
  return {table, runs};
}

}  // namespace

Tensor CausalConvolution::apply(compute::Backend& backend, const Tensor& input,
                                const Streams& streams, std::size_t number,
                                compute::Activation activation) const {
  const int kept = (taps - 1) * dilation + 1 - stride;
  const auto [table, runs] =
      after_histories(backend, input, streams, number, kept, repeats_first_row);
  if (const auto* filter = std::get_if<compute::Filter>(&weights)) {
    // The backend centres its taps. The rows whose taps reach into another stream are left out.
    const Tensor centred = backend.convolve(table, *filter, compute::one_run(backend, table.rows),
                                            {.dilation = dilation, .activation = activation});
    std::vector<Tensor> parts;
    parts.reserve(runs.size());
    for (const auto [first_row, rows] : runs)
      parts.push_back(backend.slice(centred, first_row + kept / 2, rows));
    return backend.concatenate(parts);
  }
  std::vector<std::int32_t> under_taps;
  for (const auto [first_row, rows] : runs) {
    for (int row = 0; row < rows; row += stride) {
      for (int tap = 0; tap < taps; ++tap) under_taps.push_back(first_row + row + tap * dilation);
    }
  }
  const Tensor product =
      backend.linear(backend.gather(table, backend.upload(under_taps), taps),
                     std::get<compute::Weights>(weights), {.activation = activation});
  return upsampling > 1 ? backend.reshape(product, product.columns / upsampling) : product;
}

CausalConvolution load_convolution(const layers::Loader& loader, const std::string& layer,
                                   const ConvolutionShape& shape) {
  const auto stored =
      loader.find(layer + ".weight", {shape.outputs, shape.channels, shape.taps}).values();
  const int outputs = shape.pads_outputs ? padded_channels(shape.outputs) : shape.outputs;
  const int channels = shape.channels > 1 ? padded_channels(shape.channels) : 1;
  layers::Kernel kernel(outputs, shape.taps, channels);
  if (shape.bias == layers::Bias::stored)
    std::ranges::copy(loader.find(layer + ".bias", {shape.outputs}).values(), kernel.bias.begin());
  auto next = stored.begin();
  for (int output = 0; output < shape.outputs; ++output) {
    for (int channel = 0; channel < shape.channels; ++channel) {
      for (int tap = 0; tap < shape.taps; ++tap) kernel.at(output, tap, channel) = *next++;
    }
  }
  if (shape.taps % 2 == 1 && shape.stride == 1) return {loader.load(kernel).filter, shape.taps};
  const compute::WeightSource source =
      compute::source_of(kernel.weights, shape.taps * channels, kernel.bias);
  return {.weights = loader.exact().load(source), .taps = shape.taps, .stride = shape.stride};
}

/// Each of the `stride` results of an input row takes one tap from it and one from the row before.
CausalConvolution load_upsampling(const layers::Loader& loader, const std::string& layer,
                                  int outputs, int channels, int stride) {
  const int taps = 2 * stride;
  const auto stored = loader.find(layer + ".weight", {channels, outputs, taps}).values();
  const int width = padded_channels(outputs);
  const int depth = padded_channels(channels);
  std::vector<float> own_bias = loader.find(layer + ".bias", {outputs}).values();
  own_bias.resize(width);
  std::vector<float> bias;
  for (int phase = 0; phase < stride; ++phase)
    bias.insert(bias.end(), own_bias.begin(), own_bias.end());
  const auto weight_at = [&](int output, int input) {
    if (output % width >= outputs || input % depth >= channels) return 0.0F;
    const int tap = output / width + (input < depth ? stride : 0);
    return stored[(static_cast<std::size_t>(input % depth) * outputs + output % width) * taps +
                  tap];
  };
  return {.weights = exact_matrix(loader, stride * width, 2 * depth, weight_at, bias),
          .taps = 2,
          .upsampling = stride};
}

}  // namespace troupe::pocket
