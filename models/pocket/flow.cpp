#include "models/pocket/flow.hpp"

#include <cmath>
#include <numeric>

#include "models/pocket/exact_weights.hpp"

namespace troupe::pocket {
namespace {

using compute::Activation;
using compute::Tensor;

constexpr const char* flow_prefix = "flow_lm.flow_net.";
constexpr int time_frequencies = 128;
constexpr float flow_epsilon = 1e-6F;

std::vector<double> product_on_host(const layers::Loader& loader, const std::string& layer,
                                    int outputs, const std::vector<double>& input) {
  const auto weights = loader.find(layer + ".weight", {outputs, std::ssize(input)}).values();
  const auto bias = loader.find(layer + ".bias", {outputs}).values();
  std::vector<double> result(bias.begin(), bias.end());
  for (std::size_t output = 0; output < result.size(); ++output)
    result[output] +=
        std::inner_product(input.begin(), input.end(), &weights[output * input.size()], 0.0);
  return result;
}

/// The one step always goes from time 0 to time 1, so what the network is told of those is a bias.
std::vector<float> mean_time_embedding(const layers::Loader& loader, int width) {
  std::vector<float> mean(width);
  for (const int time : {0, 1}) {
    const std::string name = std::string(flow_prefix) + "time_embed." + std::to_string(time);
    const auto frequencies = loader.find(name + ".freqs", {time_frequencies}).values();
    std::vector<double> waves(2 * frequencies.size());
    for (int i = 0; i < time_frequencies; ++i) {
      waves[i] = std::cos(time * static_cast<double>(frequencies[i]));
      waves[time_frequencies + i] = std::sin(time * static_cast<double>(frequencies[i]));
    }
    std::vector<double> values = product_on_host(loader, name + ".mlp.0", width, waves);
    for (double& value : values) value /= 1 + std::exp(-value);
    values = product_on_host(loader, name + ".mlp.2", width, values);

    // The makers divide by the sample's deviation, but leave the mean in.
    const double centre = std::accumulate(values.begin(), values.end(), 0.0) / width;
    double variance = compute::norm_epsilon;
    for (const double value : values) variance += (value - centre) * (value - centre) / (width - 1);
    const auto gains = loader.find(name + ".mlp.3.alpha", {width}).values();
    for (int i = 0; i < width; ++i)
      mean[i] += static_cast<float>(values[i] * gains[i] / std::sqrt(variance) / 2);
  }
  return mean;
}

/// One of the `parts` square matrices that a layer's modulation holds.
compute::Weights modulation(const layers::Loader& loader, const std::string& layer, int width,
                            int part, int parts, float added_bias = 0) {
  const std::string name = layer + ".adaLN_modulation.1";
  const std::int64_t outputs = std::int64_t{parts} * width;
  const layers::Parameter matrix = loader.find(name + ".weight", {outputs, width});
  const std::size_t first = static_cast<std::size_t>(part) * width;
  std::vector<float> bias(width);
  loader.find(name + ".bias", {outputs}).read(first, bias);
  for (float& value : bias) value += added_bias;
  const auto read = [&](int row, std::span<float> rows) {
    matrix.read((first + row) * width, rows);
  };
  return loader.exact().load({width, width, read, bias});
}

}  // namespace

Flow::Flow(const layers::Loader& loader, const FlowShape& shape, int condition_width, int latent)
    : backend_(loader.backend), adds_to_noise_(shape.kind != FlowKind::drifting) {
  const std::string prefix = flow_prefix;
  const int width = shape.width;
  const bool is_timed = shape.kind == FlowKind::self_distilled;
  layers::require(loader.count(prefix + "res_blocks.", ".in_ln.weight") == shape.blocks &&
                      loader.count(prefix + "time_embed.", ".freqs") == (is_timed ? 2 : 0),
                  "the flow network is not of the depth and type that the config gives it");
  condition_ = loader.exact().linear(
      {{prefix + "cond_embed", width}}, condition_width,
      {.added_bias = is_timed ? mean_time_embedding(loader, width) : std::vector<float>()});
  input_ = exact_linear(loader, {prefix + "input_proj", width}, latent);

  const auto adaptive = [&](compute::Norm norm, const std::string& layer, int parts) {
    norm.epsilon = flow_epsilon;
    return AdaptiveNorm{norm, modulation(loader, layer, width, 0, parts),
                        modulation(loader, layer, width, 1, parts, 1)};
  };
  for (int index = 0; index < shape.blocks; ++index) {
    const std::string name = prefix + "res_blocks." + std::to_string(index);
    blocks_.push_back({adaptive(loader.layer_norm(name + ".in_ln", width), name, 3),
                       exact_linear(loader, {name + ".mlp.0", width}, width),
                       exact_linear(loader, {name + ".mlp.2", width}, width),
                       modulation(loader, name, width, 2, 3)});
  }
  const compute::Norm plain{backend_.upload(std::vector<float>(width, 1), width),
                            backend_.upload(std::vector<float>(width), width)};
  last_norm_ = adaptive(plain, prefix + "final_layer", 2);
  output_ = exact_linear(loader, {prefix + "final_layer.linear", latent}, width);
}

Tensor Flow::normalize(const Tensor& hidden, const AdaptiveNorm& norm,
                       const Tensor& condition) const {
  return backend_.multiply_add(backend_.normalize(hidden, norm.norm, {}),
                               backend_.linear(condition, norm.gain, {}),
                               backend_.linear(condition, norm.shift, {}));
}

Tensor Flow::latents(const Tensor& conditions, Tensor noise) const {
  const Tensor condition =
      backend_.linear(conditions, condition_, {.activation = Activation::silu});
  Tensor hidden = backend_.linear(noise, input_, {});
  for (const Block& block : blocks_) {
    const Tensor inner = backend_.linear(normalize(hidden, block.norm, condition), block.first,
                                         {.activation = Activation::silu});
    hidden = backend_.multiply_add(backend_.linear(inner, block.second, {}),
                                   backend_.linear(condition, block.gate, {}), hidden);
  }
  return backend_.linear(normalize(hidden, last_norm_, condition), output_,
                         {.add_to = adds_to_noise_ ? &noise : nullptr});
}

}  // namespace troupe::pocket
