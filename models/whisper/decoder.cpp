#include "models/whisper/decoder.hpp"

#include <algorithm>

#include "compute/packing.hpp"

namespace troupe::whisper {

using compute::Tensor;
using layers::Bias;

Excerpt::Excerpt(const Encoding& encoding, int first, int count) {
  const std::vector<std::int32_t>& all = *encoding.pages;
  const int sound_pages = compute::pages_for(encoding.frames.sound);
  for (int page = first; page < std::ssize(all); ++page) {
    if (page >= first + count && page < sound_pages) continue;
    pages.push_back(all[page]);
    frames +=
        std::min(compute::page_positions, encoding.frames.size() - page * compute::page_positions);
  }
}

Decoder::Decoder(const layers::Loader& loader, const Shape& shape,
                 const std::optional<std::string>& output)
    : backend_(loader.backend),
      heads_(shape.decoder.heads),
      embeddings_(
          loader.linear({{"decoder.embed_tokens", shape.vocabulary, Bias::none}}, shape.width)),
      output_(output ? loader.linear({{*output, shape.vocabulary, Bias::none}}, shape.width)
                     : embeddings_),
      positions_(load_positions(loader, "decoder", shape.decoder.positions, shape.width)),
      norm_(loader.layer_norm("decoder.layer_norm", shape.width)) {
  const int width = shape.width;
  for (int layer = 0; layer < shape.decoder.layers; ++layer) {
    const std::string name = "decoder.layers." + std::to_string(layer);
    layers_.push_back({load_self_attention(loader, name, width),
                       loader.layer_norm(name + ".encoder_attn_layer_norm", width),
                       loader.linear({{name + ".encoder_attn.q_proj", width}}, width),
                       loader.linear({{name + ".encoder_attn.out_proj", width}}, width),
                       load_feed_forward(loader, name, width, shape.decoder.feed_forward)});
  }
}

Tensor Decoder::run_layers(const compute::KvCache& cache, std::span<const Feed> feeds,
                           const QueryObserver& on_cross_queries) const {
  std::vector<std::int32_t> tokens;
  std::vector<std::int32_t> positions;
  compute::PackingBuilder own_builder;
  compute::PackingBuilder sound_builder;
  for (const Feed& feed : feeds) {
    const auto rows = static_cast<int>(feed.tokens.size());
    tokens.insert(tokens.end(), feed.tokens.begin(), feed.tokens.end());
    for (int row = 0; row < rows; ++row) positions.push_back(feed.position + row);
    own_builder.add(rows, feed.position + rows, *feed.pages);
    if (feed.excerpt != nullptr) {
      sound_builder.add(rows, feed.excerpt->frames, feed.excerpt->pages);
    } else {
      sound_builder.add(rows, feed.encoding.frames.size(), *feed.encoding.pages);
    }
  }
  const compute::Packing own = own_builder.upload(backend_);
  const compute::Packing sound = sound_builder.upload(backend_);
  // A GPU sends indices together, as long as no operation comes between them.
  const compute::Indices ids = backend_.upload(tokens);

  Tensor hidden = backend_.gather(positions_, backend_.upload(positions), 1);
  backend_.add_embeddings(embeddings_, ids, hidden);
  for (int index = 0; index < std::ssize(layers_); ++index) {
    const Layer& layer = layers_[index];
    layer.self_attention.add_to(backend_, hidden, {cache, own, index, heads_}, nullptr, true);
    const compute::KvView view{cache, sound, index, heads_};
    const Tensor queries = backend_.linear(hidden, layer.cross_query, {.norm = &layer.cross_norm});
    if (on_cross_queries) on_cross_queries(queries, view);
    backend_.linear(backend_.attend(queries, view, false), layer.cross_output, {.add_to = &hidden});
    layer.feed_forward.add_to(backend_, hidden);
  }
  return hidden;
}

void Decoder::prefill(const compute::KvCache& cache, std::span<const Feed> feeds) const {
  run_layers(cache, feeds);
}

Tensor Decoder::logits(const compute::KvCache& cache, std::span<const Feed> feeds,
                       After after) const {
  std::vector<std::int32_t> rows;
  for (int first = 0; const Feed& feed : feeds) {
    const int end = first + static_cast<int>(feed.tokens.size());
    rows.push_back(after == After::first ? first : end - 1);
    first = end;
  }
  const compute::Indices wanted = backend_.upload(rows);
  const Tensor chosen = backend_.gather(run_layers(cache, feeds), wanted, 1);
  return backend_.linear(chosen, output_, {.norm = &norm_});
}

std::vector<AttentionMap> Decoder::attention_maps(const compute::KvCache& cache,
                                                  std::span<const Feed> feeds,
                                                  std::span<const AlignmentHead> heads) const {
  compute::PackingBuilder builder;
  std::size_t rows = 0;
  for (const Feed& feed : feeds) {
    builder.add(static_cast<int>(feed.tokens.size()), feed.encoding.frames.sound,
                *feed.encoding.pages);
    rows += feed.tokens.size();
  }
  const compute::Packing sound = builder.upload(backend_);
  const int stride = sound.most_keys;
  Tensor strength = layers::zeros(backend_, rows, stride);
  run_layers(cache, feeds, [&](const Tensor& queries, const compute::KvView& view) {
    for (const auto [layer, head] : heads) {
      if (layer != view.layer) continue;
      backend_.add_alignment(backend_.attention_weights(queries, view, head), sound, strength);
    }
  });

  const std::vector<float> values = backend_.download(strength);
  std::vector<AttentionMap> maps;
  maps.reserve(feeds.size());
  for (std::span rest(values); const Feed& feed : feeds) {
    maps.emplace_back(rest.first(feed.tokens.size() * stride), stride, feed.encoding.frames.sound);
    rest = rest.subspan(feed.tokens.size() * stride);
  }
  return maps;
}

}  // namespace troupe::whisper
