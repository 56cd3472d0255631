#include "models/parakeet/decoder.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "models/layers/transformer.hpp"

namespace troupe::parakeet {
namespace {

std::vector<float> mask_rows(const DecoderShape& shape,
                             std::span<const std::vector<bool>> allowed) {
  constexpr float forbidden = -std::numeric_limits<float>::infinity();
  std::vector<float> rows;
  for (const std::vector<bool>& tokens : allowed) {
    for (int id = 0; id < shape.outputs(); ++id)
      rows.push_back(id == shape.blank || (id < shape.vocabulary && tokens[id]) ? 0 : forbidden);
  }
  rows.insert(rows.end(), shape.vocabulary, forbidden);
  rows.insert(rows.end(), shape.durations.size(), 0);
  return rows;
}

/// One row from each member.
template <class RowOf>
compute::Tensor stacked(compute::Backend& backend, std::span<Decoding* const> batch, RowOf row_of) {
  std::vector<compute::Tensor> rows;
  rows.reserve(batch.size());
  for (const Decoding* decoding : batch) rows.push_back(row_of(*decoding));
  return backend.concatenate(rows);
}

}  // namespace

Decoder::Decoder(const layers::Loader& loader, const DecoderShape& shape,
                 std::span<const std::vector<bool>> allowed)
    : backend_(loader.backend),
      shape_(shape),
      embeddings_(loader.linear({{"decoder.embedding", shape.vocabulary, layers::Bias::none}},
                                shape.width)),
      projection_(loader.linear({{"decoder.decoder_projector", shape.width}}, shape.width)),
      joint_(loader.linear({{"joint.head", shape.outputs()}}, shape.width)),
      masks_(backend_.upload(mask_rows(shape, allowed), shape.outputs())) {
  for (int layer = 0; layer < shape.layers; ++layer)
    layers_.emplace_back(loader, "decoder.lstm", std::string("l").append(std::to_string(layer)),
                         shape.width, shape.width);
}

std::vector<Outlook> Decoder::look_ahead(std::span<Decoding* const> batch) const {
  std::vector<Decoding*> behind(batch.begin(), batch.end());
  std::erase_if(behind, [](const Decoding* each) { return each->prediction.has_value(); });
  if (!behind.empty()) predict(behind);

  const compute::Tensor heard = stacked(backend_, batch, [&](const Decoding& each) {
    return backend_.slice(each.frames, each.frame, 1);
  });
  const compute::Tensor predicted = stacked(backend_, batch, [](const Decoding& each) {
    return each.prediction.value_or(compute::Tensor());
  });
  const compute::Tensor logits =
      backend_.linear(backend_.add(heard, predicted, compute::Activation::relu), joint_, {});

  // Each row is sampled twice, for its token and for its duration, with one wait for the device.
  std::vector<compute::Sampler> samplers(2 * batch.size(), {.mask = masks_.rows - 1});
  std::ranges::transform(batch, samplers.begin(), std::mem_fn(&Decoding::sampler));
  const auto choices =
      backend_.sample(backend_.concatenate(std::array{logits, logits}), masks_, samplers);
  const bool wants_logits = std::ranges::any_of(batch, std::mem_fn(&Decoding::wants_logits));
  const std::vector<float> values = wants_logits ? backend_.download(logits) : std::vector<float>();
  std::vector<Outlook> outlooks(batch.size());
  for (std::size_t i = 0; i < batch.size(); ++i) {
    outlooks[i].choice = choices[i];
    if (!std::isfinite(choices[i].logprob)) continue;
    outlooks[i].frames = shape_.durations.at(choices[batch.size() + i].token - shape_.vocabulary);
    if (!batch[i]->wants_logits) continue;
    const auto row = std::span(values).subspan(i * logits.columns, shape_.vocabulary);
    outlooks[i].logits.assign(row.begin(), row.end());
  }
  return outlooks;
}

void Decoder::predict(std::span<Decoding* const> batch) const {
  const auto zeros = [&](std::size_t rows) { return layers::zeros(backend_, rows, shape_.width); };
  std::vector<std::int32_t> tokens;
  for (Decoding* each : batch) {
    tokens.push_back(each->last_token.value_or(shape_.blank));
    while (each->states.size() < layers_.size()) each->states.push_back({zeros(1), zeros(1)});
  }
  compute::Tensor rows = zeros(batch.size());
  backend_.add_embeddings(embeddings_, backend_.upload(tokens), rows);
  for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
    layers::Lstm::State state{
        stacked(backend_, batch, [&](const Decoding& each) { return each.states[layer].hidden; }),
        stacked(backend_, batch, [&](const Decoding& each) { return each.states[layer].cells; })};
    layers_[layer].step(backend_, rows, state);
    for (int row = 0; row < rows.rows; ++row)
      batch[row]->states[layer] = {backend_.slice(state.hidden, row, 1),
                                   backend_.slice(state.cells, row, 1)};
    rows = state.hidden;
  }
  rows = backend_.linear(rows, projection_, {});
  for (int row = 0; row < rows.rows; ++row) batch[row]->prediction = backend_.slice(rows, row, 1);
}

std::optional<Emission> move_on(Decoding& decoding, const DecoderShape& shape, int token,
                                int frames) {
  const bool is_blank = token == shape.blank;
  if (is_blank || ++decoding.tokens_at_frame >= shape.most_tokens_per_frame)
    frames = std::max(frames, 1);
  const Emission emission{.token = token, .frame = decoding.frame, .frames = frames};
  decoding.frame += frames;
  if (frames > 0) decoding.tokens_at_frame = 0;
  if (is_blank) return std::nullopt;
  decoding.last_token = token;
  decoding.prediction.reset();
  return emission;
}

}  // namespace troupe::parakeet
