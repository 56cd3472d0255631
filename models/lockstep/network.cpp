#include "models/lockstep/network.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace troupe::lockstep {
namespace {

using compute::Tensor;
using layers::Bias;

constexpr int taps = 3;
constexpr int first_outputs_per_token = mel_rows_per_token - taps + 1;
constexpr int delay_rank = 32;

/// What tells the decoder how far its text is to lag behind the sound.
std::vector<float> delay_embedding(const layers::Loader& loader, const Shape& shape) {
  const int width = shape.decoder.width;
  std::vector<float> embedding(width);
  if (shape.family == Family::audio8)
    embedding = loader.find("frame_len_embedding.weight", {3, width}).values();
  embedding.resize(width);
  for (int i = 0; i < width / 2; ++i) {
    const double angle = shape.delay_tokens * std::pow(1e4, -2.0 * i / width);
    embedding[i] += static_cast<float>(std::cos(angle));
    embedding[width / 2 + i] += static_cast<float>(std::sin(angle));
  }
  return embedding;
}

/// The delay never changes, so its effect on each layer goes into a norm's gains.
Stack::Naming decoder_naming(const layers::Loader& loader, const Shape& shape) {
  const auto factors = [&loader, delay = delay_embedding(loader, shape)](const std::string& layer) {
    const auto width = std::ssize(delay);
    const auto down =
        loader.find(layer + "ada_rms_norm.linear1.weight", {delay_rank, width}).values();
    const auto up =
        loader.find(layer + "ada_rms_norm.linear2.weight", {width, delay_rank}).values();
    std::vector<float> result(width, 1);
    for (int rank = 0; rank < delay_rank; ++rank) {
      const double sum = std::inner_product(delay.begin(), delay.end(), &down[rank * width], 0.0);
      const auto gelu = static_cast<float>(sum * (1 + std::erf(sum / std::numbers::sqrt2)) / 2);
      for (int i = 0; i < width; ++i) result[i] += gelu * up[i * delay_rank + rank];
    }
    return result;
  };
  return {"language_model.model.", "input_layernorm", "post_attention_layernorm",
          shape.family == Family::audio8 ? "qkv" : "", factors};
}

}  // namespace

Network::Network(const layers::Loader& loader, const Shape& shape, int streams)
    : backend_(loader.backend),
      shape_(shape),
      first_convolution_(loader.convolution_as_linear("audio_tower.embedder.conv1",
                                                      shape.encoder.width, shape.mel_bins, taps)),
      second_convolution_(loader.convolution_as_linear(
          "audio_tower.embedder.conv2", shape.encoder.width, shape.encoder.width, taps)),
      encoder_(loader, shape.encoder,
               {"audio_tower.", "self_attn_layer_norm", "final_layer_norm", "qvod"}, streams),
      first_projection_(loader.linear(
          {{"multi_modal_projector.linear_1", shape.decoder.width, Bias::none}},
          frames_per_token * shape.encoder.width, {.stored_inputs = {shape.projector_inputs}})),
      second_projection_(
          loader.linear({{"multi_modal_projector.linear_2", shape.decoder.width, Bias::none}},
                        shape.decoder.width)),
      embeddings_(
          loader.linear({{"language_model.model.embed_tokens", shape.vocabulary, Bias::none}},
                        shape.decoder.width)),
      decoder_(loader, shape.decoder, decoder_naming(loader, shape), streams) {}

std::size_t Network::stream_bytes(const compute::Backend& backend, const Shape& shape) {
  std::size_t bytes = 0;
  for (const StackShape& stack : {shape.encoder, shape.decoder})
    bytes += compute::pages_for(stack.window) * backend.page_bytes(stack.layers, stack.key_width());
  return bytes;
}

/// Each token's mel rows overlap those of the token before, so the convolutions keep no state.
Tensor Network::frames_of(std::span<const Feed> feeds) const {
  std::vector<float> mel;
  std::vector<std::int32_t> first_taps;
  std::vector<std::int32_t> second_taps;
  for (int token = 0; const Feed& feed : feeds) {
    mel.insert(mel.end(), feed.mel.begin(), feed.mel.end());
    for (std::size_t own = 0; own < feed.tokens.size(); ++own, ++token) {
      // Before a stream's start, each convolution sees zeros.
      const bool is_start = feed.caches.sound.position == 0 && own == 0;
      for (int at = 0; at < first_outputs_per_token * taps; ++at) {
        const int row = at / taps + at % taps;
        first_taps.push_back(is_start && row < 3 ? -1 : token * mel_rows_per_token + row);
      }
      for (int at = 0; at < frames_per_token * taps; ++at) {
        const int row = 2 * (at / taps) + at % taps;
        second_taps.push_back(is_start && row == 0 ? -1 : token * first_outputs_per_token + row);
      }
    }
  }
  const Tensor first = backend_.linear(
      backend_.gather(backend_.upload(mel, shape_.mel_bins), backend_.upload(first_taps), taps),
      first_convolution_, {.activation = compute::Activation::gelu});
  Tensor frames = layers::zeros(backend_, second_taps.size() / taps, shape_.encoder.width);
  return backend_.linear(backend_.gather(first, backend_.upload(second_taps), taps),
                         second_convolution_,
                         {.activation = compute::Activation::gelu, .add_to = &frames});
}

Tensor Network::logits(std::span<const Feed> feeds) const {
  std::vector<Stack::Run> sound;
  std::vector<Stack::Run> text;
  std::vector<std::int32_t> tokens;
  std::vector<std::int32_t> last_rows;
  for (const Feed& feed : feeds) {
    const auto count = static_cast<int>(feed.tokens.size());
    sound.push_back({feed.caches.sound, frames_per_token * count});
    text.push_back({feed.caches.text, count});
    tokens.insert(tokens.end(), feed.tokens.begin(), feed.tokens.end());
    last_rows.push_back(static_cast<int>(tokens.size()) - 1);
  }
  const Tensor heard =
      backend_.normalize(encoder_.run(frames_of(feeds), sound), encoder_.last_norm(), {});
  const Tensor projected =
      backend_.linear(backend_.reshape(heard, frames_per_token * heard.columns), first_projection_,
                      {.activation = compute::Activation::gelu});
  Tensor input = backend_.linear(projected, second_projection_, {});
  backend_.add_embeddings(embeddings_, backend_.upload(tokens), input);
  const Tensor last = backend_.gather(decoder_.run(input, text), backend_.upload(last_rows), 1);
  return backend_.linear(last, embeddings_, {.norm = &decoder_.last_norm()});
}

}  // namespace troupe::lockstep
