#include "models/pocket/causal_convolution.hpp"

#include "models/pocket/exact_weights.hpp"

namespace troupe::pocket {
namespace {

/// The rows under the taps, side by side. It leaves each stream's last rows in its history.
compute::Tensor spread_taps(compute::Backend& backend, const CausalConvolution& convolution,
                            const compute::Tensor& input, const Streams& streams,
                            std::size_t number) {
  const int kept = (convolution.taps - 1) * convolution.dilation + 1 - convolution.stride;
  std::vector<compute::Tensor> parts{input};
  std::vector<std::int32_t> under_taps;
  std::vector<std::int32_t> to_keep;
  int first_row = 0;
  int next_past = input.rows;
  for (std::size_t stream = 0; stream < streams.frames.size(); ++stream) {
    History& history = *streams.histories[stream];
    if (history.size() <= number) history.resize(number + 1);
    const bool has_past = history[number].rows > 0;
    if (has_past) parts.push_back(history[number]);
    next_past += history[number].rows;
    const auto place_of = [&](int row) {
      if (row >= 0) return first_row + row;
      if (has_past) return next_past + row;
      return convolution.repeats_first_row ? first_row : -1;
    };
    const int rows = input.rows / streams.all_frames * streams.frames[stream];
    for (int row = 0; row < rows; row += convolution.stride) {
      for (int tap = 0; tap < convolution.taps; ++tap)
        under_taps.push_back(place_of(row - kept + tap * convolution.dilation));
    }
    for (int row = rows - kept; row < rows; ++row) to_keep.push_back(place_of(row));
    first_row += rows;
  }
  const compute::Tensor table = backend.concatenate(parts);
  const compute::Tensor last_rows = backend.gather(table, backend.upload(to_keep), 1);
  for (int row = 0; History * history : streams.histories) {
    (*history)[number] = backend.slice(last_rows, row, kept);
    row += kept;
  }
  return backend.gather(table, backend.upload(under_taps), convolution.taps);
}

}  // namespace

compute::Tensor CausalConvolution::apply(compute::Backend& backend, const compute::Tensor& input,
                                         const Streams& streams, std::size_t number,
                                         const compute::Fusion& fusion) const {
  const compute::Tensor product = backend.linear(
      taps > 1 ? spread_taps(backend, *this, input, streams, number) : input, weights, fusion);
  return upsampling > 1 ? backend.reshape(product, product.columns / upsampling) : product;
}

CausalConvolution load_convolution(const layers::Loader& loader, const std::string& layer,
                                   const ConvolutionShape& shape) {
  const auto stored =
      loader.find(layer + ".weight", {shape.outputs, shape.channels, shape.taps}).values();
  const int outputs = shape.pads_outputs ? padded_channels(shape.outputs) : shape.outputs;
  const int channels = shape.channels > 1 ? padded_channels(shape.channels) : 1;
  std::vector<float> bias;
  if (shape.bias == layers::Bias::stored) {
    bias = loader.find(layer + ".bias", {shape.outputs}).values();
    bias.resize(outputs);
  }
  const auto weight_at = [&](int output, int input) {
    const int channel = input % channels;
    if (output >= shape.outputs || channel >= shape.channels) return 0.0F;
    return stored[(static_cast<std::size_t>(output) * shape.channels + channel) * shape.taps +
                  input / channels];
  };
  return {exact_matrix(loader, outputs, shape.taps * channels, weight_at, bias), shape.taps};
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
