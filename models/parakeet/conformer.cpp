#include "models/parakeet/conformer.hpp"

#include <cmath>
#include <complex>

#include "models/parakeet/depthwise.hpp"

namespace troupe::parakeet {
namespace {

layers::Bias bias_if(bool stored) { return stored ? layers::Bias::stored : layers::Bias::none; }

layers::FeedForward load_half_feed_forward(const layers::Loader& loader, const std::string& block,
                                           const std::string& name, const ConformerShape& shape) {
  const layers::Bias bias = bias_if(shape.has_linear_bias);
  const std::string layer = block + "." + name;
  return {loader.layer_norm(block + ".norm_" + name, shape.width),
          loader.linear({{layer + ".linear1", shape.feed_forward, bias}}, shape.width),
          layers::FeedForward::Activation::silu,
          loader.linear({{layer + ".linear2", shape.width, bias}}, shape.feed_forward,
                        {.scale = 0.5F})};
}

void fold_batch_norm(const layers::Loader& loader, const std::string& layer, int channels,
                     std::span<float> filter) {
  const auto [gains, biases] = loader.batch_norm(layer, channels);
  for (std::size_t i = 0; i < filter.size(); ++i) filter[i] *= gains[i % channels];
  std::ranges::transform(biases, filter.last(channels), filter.last(channels).begin(), std::plus());
}

}  // namespace

compute::Weights load_distances(const layers::Loader& loader, int frames, int width) {
  std::vector<double> rates(width / 2);
  for (int i = 0; double& rate : rates) rate = std::pow(10000.0, -2.0 * i++ / width);
  const auto read = [&](int output, std::span<float> rows) {
    for (auto next = rows.begin(); next != rows.end(); ++output) {
      for (const double rate : rates) {
        const std::complex<double> turn = std::polar(1.0, (frames - 1 - output) * rate);
        *next++ = static_cast<float>(turn.imag());
        *next++ = static_cast<float>(turn.real());
      }
    }
  };
  return loader.load({2 * frames - 1, width, read});
}

ConformerBlock::ConformerBlock(const layers::Loader& loader, const std::string& name,
                               const ConformerShape& shape, const compute::Weights& distances)
    : first_feed_forward_(load_half_feed_forward(loader, name, "feed_forward1", shape)),
      attention_(load_attention(loader, name, shape, distances)),
      convolution_(load_convolution(loader, name, shape)),
      second_feed_forward_(load_half_feed_forward(loader, name, "feed_forward2", shape)),
      norm_(loader.layer_norm(name + ".norm_out", shape.width)) {}

ConformerBlock::Attention ConformerBlock::load_attention(const layers::Loader& loader,
                                                         const std::string& name,
                                                         const ConformerShape& shape,
                                                         const compute::Weights& distances) {
  const int width = shape.width;
  const std::string layer = name + ".self_attn.";
  const auto projection = [&](const char* part) {
    return layers::Projection{layer + part, width, bias_if(shape.has_linear_bias)};
  };
  // A query has one bias for keys and another for positions. The first goes into its projection.
  const layers::Dimensions by_head{shape.heads, width / shape.heads};
  const std::vector<float> for_keys = loader.find(layer + "bias_u", by_head).values();
  std::vector<float> for_positions = loader.find(layer + "bias_v", by_head).values();
  std::ranges::transform(for_positions, for_keys, for_positions.begin(), std::minus());
  // The positions' keys do not depend on the sound. With the projection as the product's input,
  // they come out with a column for each distance.
  const compute::Tensor keys = loader.product(layer + "relative_k_proj", width, distances);
  return {loader.layer_norm(name + ".norm_self_att", width),
          loader.linear({projection("q_proj"), projection("k_proj"), projection("v_proj")}, width,
                        {.added_bias = for_keys}),
          {keys, loader.backend.upload(for_positions, width), shape.heads},
          loader.linear({projection("o_proj")}, width)};
}

ConformerBlock::Convolution ConformerBlock::load_convolution(const layers::Loader& loader,
                                                             const std::string& name,
                                                             const ConformerShape& shape) {
  const int width = shape.width;
  const layers::Bias bias = bias_if(shape.has_convolution_bias);
  const std::string layer = name + ".conv.";
  const auto pointwise = [&](const char* part, int outputs) {
    return loader.linear({{layer + part, outputs, bias}}, width, {.stored_inputs = {width, 1}});
  };
  std::vector<float> filter =
      depthwise_rows(loader, layer + "depthwise_conv", width, {shape.taps}, bias);
  fold_batch_norm(loader, layer + "norm", width, filter);
  return {loader.layer_norm(name + ".norm_conv", width), pointwise("pointwise_conv1", 2 * width),
          loader.backend.upload(filter, width), pointwise("pointwise_conv2", width)};
}

compute::Tensor ConformerBlock::apply(compute::Backend& backend, compute::Tensor hidden,
                                      const compute::Runs& runs) const {
  first_feed_forward_.add_to(backend, hidden);

  compute::Tensor rows =
      backend.linear(hidden, attention_.query_key_value, {.norm = &attention_.norm});
  rows = backend.attend_relative(rows, runs, attention_.positions);
  backend.linear(rows, attention_.output, {.add_to = &hidden});

  rows = backend.linear(hidden, convolution_.expand, {.norm = &convolution_.norm});
  rows = backend.gate(rows, compute::Gate::plain_times_sigmoid);
  rows = backend.convolve_depthwise(
      rows, convolution_.filter, runs,
      {.time_taps = convolution_.filter.rows - 1, .activation = compute::Activation::silu});
  backend.linear(rows, convolution_.contract, {.add_to = &hidden});

  second_feed_forward_.add_to(backend, hidden);
  return backend.normalize(hidden, norm_, {});
}

}  // namespace troupe::parakeet
