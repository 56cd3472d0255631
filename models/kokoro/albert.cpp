#include "models/kokoro/albert.hpp"

namespace troupe::kokoro {
namespace {

constexpr int passes = 12;
constexpr int head_size = 64;

compute::Norm load_norm(const Loader& loader, const std::string& name, int width) {
  compute::Norm norm = loader.layer_norm(name, width);
  norm.epsilon = 1e-12F;
  return norm;
}

compute::Weights load_linear(const Loader& loader, const std::string& name, int inputs) {
  const auto outputs = static_cast<int>(loader.find(name + ".bias", {Loader::any}).shape[0]);
  return loader.linear({{name, outputs}}, inputs);
}

}  // namespace

Albert::Albert(const Loader& loader) {
  const std::string table = "bert.embeddings.";
  const auto phonemes = loader.find(table + "word_embeddings.weight", {Loader::any, Loader::any});
  const auto narrow = static_cast<int>(phonemes.shape[1]);
  phonemes_ = loader.backend.upload(phonemes.values(), narrow);
  auto positions =
      loader.find(table + "position_embeddings.weight", {Loader::any, narrow}).values();
  const auto types =
      loader.find(table + "token_type_embeddings.weight", {Loader::any, narrow}).values();
  for (std::size_t i = 0; i < positions.size(); ++i) positions[i] += types[i % narrow];
  positions_ = loader.backend.upload(positions, narrow);
  embedding_norm_ = load_norm(loader, table + "LayerNorm", narrow);
  input_ = load_linear(loader, "bert.encoder.embedding_hidden_mapping_in", narrow);

  const int width = input_.outputs;
  require(width % head_size == 0, "its phoneme encoder's width is no multiple of 64");
  heads_.heads = width / head_size;
  // `attend_nearby` has a further column for each head, going in and coming out. Both get zeros.
  const std::string layer = "bert.encoder.albert_layer_groups.0.albert_layers.0.";
  layers::Kernel projections(3 * width + heads_.heads, 1, width);
  for (std::size_t first = 0; const char* part : {"query", "key", "value"}) {
    const std::string name = layer + "attention." + part;
    std::ranges::copy(loader.find(name + ".weight", {width, width}).values(),
                      &projections.weights[first * width]);
    std::ranges::copy(loader.find(name + ".bias", {width}).values(), &projections.bias[first]);
    first += width;
  }
  query_key_value_ = loader.load(compute::source_of(projections.weights, width, projections.bias));
  const auto dense = loader.find(layer + "attention.dense.weight", {width, width});
  layers::Kernel widened(width, 1, width + heads_.heads);
  for (int row = 0; row < width; ++row)
    dense.read(static_cast<std::size_t>(row) * width, std::span(&widened.at(row, 0, 0), width));
  attention_output_ = loader.load(
      compute::source_of(widened.weights, widened.channels,
                         loader.find(layer + "attention.dense.bias", {width}).values()));
  attention_norm_ = load_norm(loader, layer + "attention.LayerNorm", width);
  expand_ = load_linear(loader, layer + "ffn", width);
  contract_ = loader.linear({{layer + "ffn_output", width}}, expand_.outputs);
  layer_norm_ = load_norm(loader, layer + "full_layer_layer_norm", width);
  output_ = load_linear(loader, "bert_encoder", width);
}

Tensor Albert::encode(Backend& backend, const compute::Indices& ids) const {
  const compute::Runs runs = compute::one_run(backend, ids.size);
  Tensor hidden = backend.add(backend.gather(phonemes_, ids, 1),
                              backend.slice(positions_, 0, ids.size), compute::Activation::none);
  hidden = backend.linear(hidden, input_, {.norm = &embedding_norm_});
  for (int pass = 0; pass < passes; ++pass) {
    const Tensor attended =
        backend.attend_nearby(backend.linear(hidden, query_key_value_, {}), runs, heads_);
    backend.linear(attended, attention_output_, {.add_to = &hidden});
    hidden = backend.normalize(hidden, attention_norm_, {});
    const Tensor wide =
        backend.linear(hidden, expand_, {.activation = compute::Activation::gelu_tanh});
    backend.linear(wide, contract_, {.add_to = &hidden});
    hidden = backend.normalize(hidden, layer_norm_, {});
  }
  return backend.linear(hidden, output_, {});
}

}  // namespace troupe::kokoro
