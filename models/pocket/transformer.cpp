#include "models/pocket/transformer.hpp"

#include <algorithm>
#include <array>

#include "compute/packing.hpp"
#include "models/layers/rotations.hpp"

namespace troupe::pocket {
namespace {

using compute::Tensor;

/// The backend rotates dimensions j and j + size / 2 as a pair, and the makers 2j and 2j + 1.
int interleaved(int dimension, int head_size) {
  const int within = dimension % head_size;
  return dimension - within + within % (head_size / 2) * 2 + within / (head_size / 2);
}

/// Queries, keys and values, with keys and values for every head.
compute::Weights load_projection(const layers::Loader& loader, const std::string& name,
                                 const TransformerShape& shape) {
  const int width = shape.attention_width();
  const int key_width = shape.key_heads * shape.head_size;
  const layers::Parameter stored = loader.find(name, {width + 2 * key_width, shape.width});
  const auto stored_row = [&](int output) {
    if (output < width) return interleaved(output, shape.head_size);
    if (output < 2 * width) return width + stored_key_dimension(shape, output - width);
    return width + key_width + stored_value_dimension(shape, output - 2 * width);
  };
  const auto read = [&](int output, std::span<float> rows) {
    for (; !rows.empty(); rows = rows.subspan(shape.width))
      stored.read(static_cast<std::size_t>(stored_row(output++)) * shape.width,
                  rows.first(shape.width));
  };
  return loader.load({3 * width, shape.width, read});
}

void keep_keys_and_values(const std::vector<float>& projected, int width,
                          std::vector<float>& kept) {
  for (auto row = projected.begin(); row != projected.end(); row += 3L * width)
    kept.insert(kept.end(), row + width, row + 3L * width);
}

}  // namespace

int stored_value_dimension(const TransformerShape& shape, int dimension) {
  const int head = dimension / shape.head_size / (shape.heads / shape.key_heads);
  return head * shape.head_size + dimension % shape.head_size;
}

int stored_key_dimension(const TransformerShape& shape, int dimension) {
  return interleaved(stored_value_dimension(shape, dimension), shape.head_size);
}

Transformer::Transformer(const layers::Loader& loader, const std::string& prefix,
                         const TransformerShape& shape, int pages)
    : backend_(loader.backend), shape_(shape), pages_(pages) {
  layers::require(loader.count(prefix + ".layers.", ".norm1.weight") == shape.layers,
                  prefix + " does not have the " + std::to_string(shape.layers) +
                      " layers that the config gives it");
  for (int index = 0; index < shape.layers; ++index)
    layers_.push_back(load_layer(loader, prefix + ".layers." + std::to_string(index)));
  cache_ = backend_.make_kv_cache({shape.layers, shape.attention_width(), pages});
}

Transformer::Layer Transformer::load_layer(const layers::Loader& loader,
                                           const std::string& name) const {
  // A layer scale goes into the matrix before it.
  const auto matrix = [&](const char* own, int outputs, int inputs, const char* scale = nullptr) {
    layers::Layout layout;
    if (scale != nullptr && shape_.has_layer_scales)
      layout.output_scales = loader.find(name + scale, {outputs}).values();
    return loader.linear({{name + own, outputs, layers::Bias::none}}, inputs, layout);
  };
  const int width = shape_.width;
  return {
      {loader.layer_norm(name + ".norm1", width),
       load_projection(loader, name + ".self_attn.in_proj.weight", shape_),
       matrix(".self_attn.out_proj", width, shape_.attention_width(), ".layer_scale_1.scale")},
      {loader.layer_norm(name + ".norm2", width), matrix(".linear1", shape_.feed_forward, width),
       layers::FeedForward::Activation::gelu_tanh,
       matrix(".linear2", width, shape_.feed_forward, ".layer_scale_2.scale")}};
}

/// Pages that have left the window are left out, and are then used again for later positions.
compute::Packing Transformer::packing_of(std::span<const Run> runs) const {
  compute::PackingBuilder builder;
  for (const auto& [state, rows] : runs) {
    const int oldest = shape_.window > 0 ? std::max(0, state.position + 1 - shape_.window) : 0;
    const int passed = oldest / compute::page_positions;
    std::vector<std::int32_t> pages = *state.pages;
    std::ranges::rotate(pages, pages.begin() + passed % std::ssize(pages));
    builder.add(rows, state.position + rows - passed * compute::page_positions, pages);
  }
  return builder.upload(backend_);
}

void Transformer::restore(const Prompt& prompt, KvState& state) const {
  const compute::Packing packing = packing_of(std::array{Run{state, prompt.positions}});
  for (int layer = 0; layer < shape_.layers; ++layer) {
    backend_.store(backend_.upload(prompt.layers[layer], 2 * shape_.attention_width()), nullptr,
                   {cache_, packing, layer, shape_.heads});
  }
  state.position = prompt.positions;
}

void Transformer::run(Tensor& hidden, std::span<const Run> runs, Prompt* kept) const {
  const compute::Packing packing = packing_of(runs);
  std::vector<std::int64_t> positions;
  for (const auto& [state, rows] : runs) {
    for (int row = 0; row < rows; ++row) positions.push_back(state.position++);
  }
  const Tensor rotations =
      layers::rotations_at(backend_, positions, shape_.head_size, shape_.longest_period);
  if (kept != nullptr) {
    kept->positions += hidden.rows;
    kept->layers.resize(shape_.layers);
  }
  for (int index = 0; index < shape_.layers; ++index) {
    const auto& [attention, feed_forward] = layers_[index];
    const compute::KvView view{cache_, packing, index, shape_.heads, shape_.window};
    Tensor projected =
        backend_.linear(hidden, attention.query_key_value, {.norm = &attention.norm});
    backend_.rotate(projected, rotations, 2 * shape_.heads);
    backend_.store(projected, nullptr, view);
    if (kept != nullptr)
      keep_keys_and_values(backend_.download(projected), shape_.attention_width(),
                           kept->layers[index]);
    backend_.linear(backend_.attend(projected, view, true), attention.output, {.add_to = &hidden});
    feed_forward.add_to(backend_, hidden);
  }
}

}  // namespace troupe::pocket
