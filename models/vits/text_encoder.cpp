#include "models/vits/text_encoder.hpp"

#include <cmath>

namespace troupe::vits {
namespace {

/// A query's products with the keys of the relative positions are linear in the layer's input, so
/// they can be further outputs of its projection.
Kernel offset_products(const Kernel& query, const std::vector<float>& keys,
                       compute::Neighbourhood near) {
  const int size = query.outputs / near.heads;
  Kernel products(near.heads * near.offsets(), query.taps, query.channels);
  for (int output = 0; output < products.outputs; ++output) {
    for (int i = 0; i < size; ++i) {
      const int source = output / near.offsets() * size + i;
      const float key = keys[output % near.offsets() * size + i];
      products.bias[output] += key * query.bias[source];
      for (int channel = 0; channel < query.channels; ++channel)
        products.at(output, 0, channel) += key * query.at(source, 0, channel);
    }
  }
  return products;
}

/// Likewise, the weights of the nearby keys are further inputs of the output's projection.
Kernel with_offset_values(const Kernel& plain, const std::vector<float>& values,
                          compute::Neighbourhood near) {
  const int size = plain.channels / near.heads;
  Kernel wider(plain.outputs, 1, plain.channels + near.heads * near.offsets());
  wider.bias = plain.bias;
  for (int output = 0; output < plain.outputs; ++output) {
    for (int channel = 0; channel < plain.channels; ++channel) {
      const float weight = plain.at(output, 0, channel);
      wider.at(output, 0, channel) = weight;
      for (int offset = 0; offset < near.offsets(); ++offset) {
        wider.at(output, 0, plain.channels + channel / size * near.offsets() + offset) +=
            weight * values[offset * size + channel % size];
      }
    }
  }
  return wider;
}

void append_outputs(Kernel& kernel, const Kernel& more) {
  require(more.taps == kernel.taps && more.channels == kernel.channels,
          "layers that go together differ in size");
  kernel.outputs += more.outputs;
  kernel.weights.insert(kernel.weights.end(), more.weights.begin(), more.weights.end());
  kernel.bias.insert(kernel.bias.end(), more.bias.begin(), more.bias.end());
}

compute::Tensor load_embeddings(const Loader& loader) {
  const Parameter stored = loader.find("enc_p.emb.weight", {Loader::any, Loader::any});
  const auto width = static_cast<int>(stored.shape[1]);
  std::vector<float> values = stored.values();
  for (float& value : values) value *= std::sqrt(static_cast<float>(width));
  return loader.backend.upload(values, width);
}

}  // namespace

TextEncoder::Layer::Layer(const Loader& loader, int index, int width) {
  const auto name = [&](const char* list, const char* part = "") {
    return std::string("enc_p.encoder.") + list + "." + std::to_string(index) + part;
  };
  const Parameter keys =
      loader.find(name("attn_layers", ".emb_rel_k"), {1, Loader::any, Loader::any});
  const auto offsets = static_cast<int>(keys.shape[1]);
  const auto size = static_cast<int>(keys.shape[2]);
  const Parameter values = loader.find(name("attn_layers", ".emb_rel_v"), {1, offsets, size});
  require(offsets % 2 == 1 && width % size == 0, name("attn_layers") + " has uneven heads");
  near = {width / size, offsets / 2};

  Kernel input = loader.kernel(name("attn_layers", ".conv_q"), width, width);
  const Kernel products = offset_products(input, keys.values(), near);
  append_outputs(input, loader.kernel(name("attn_layers", ".conv_k"), width, width));
  append_outputs(input, loader.kernel(name("attn_layers", ".conv_v"), width, width));
  append_outputs(input, products);
  attention_input = loader.load(input);
  attention_output = loader.load(with_offset_values(
      loader.kernel(name("attn_layers", ".conv_o"), width, width), values.values(), near));
  attention_norm = load_norm(loader, name("norm_layers_1"), width);
  expand = loader.convolution(name("ffn_layers", ".conv_1"), Loader::any, width);
  contract = loader.convolution(name("ffn_layers", ".conv_2"), width, expand.filter.outputs);
  last_norm = load_norm(loader, name("norm_layers_2"), width);
}

TextEncoder::TextEncoder(const Loader& loader)
    : embeddings_(load_embeddings(loader)),
      prior_(loader.convolution("enc_p.proj", Loader::any, width())) {
  require(prior_.filter.outputs % 4 == 0, "enc_p.proj has an uneven number of outputs");
  const int count = std::max(1, loader.count("enc_p.encoder.attn_layers.", ".conv_q.weight"));
  layers_.reserve(count);
  for (int index = 0; index < count; ++index) layers_.emplace_back(loader, index, width());
}

TextEncoder::Result TextEncoder::run(compute::Backend& backend, std::span<const std::int32_t> ids,
                                     const Excerpts& sentences) const {
  const compute::Runs runs = sentences.runs(backend);
  compute::Tensor hidden = backend.gather(embeddings_, backend.upload(ids), 1);
  for (const Layer& layer : layers_) {
    const compute::Tensor attended =
        backend.attend_nearby(layer.attention_input.apply(backend, hidden, runs), runs, layer.near);
    hidden = layer.attention_output.apply(backend, attended, runs, {.addends = {&hidden}});
    hidden = backend.normalize(hidden, layer.attention_norm, {});
    hidden = layer.contract.apply(backend, layer.expand.apply(backend, hidden, runs), runs,
                                  {.leak = 0, .addends = {&hidden}});
    hidden = backend.normalize(hidden, layer.last_norm, {});
  }
  return {hidden, prior_.apply(backend, hidden, runs)};
}

}  // namespace troupe::vits
