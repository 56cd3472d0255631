#include "models/whisper/encoder.hpp"

#include <algorithm>
#include <map>

#include "compute/packing.hpp"

namespace troupe::whisper {
namespace {

using compute::Tensor;

// Projecting keys and values for this many decoder layers costs as much as one encoder layer.
constexpr int decoder_layers_per_step = 6;

/// Appends the three rows around `centre`. Outside the window are zeros, and row `padding` stands
/// for itself and all later ones.
void add_taps(std::vector<std::int32_t>& taps, int centre, int window, int padding) {
  for (const int row : {centre - 1, centre, centre + 1}) {
    taps.push_back(row < 0 || row >= window ? -1 : std::min(row, padding));
  }
}

}  // namespace

Encoder::Encoder(const layers::Loader& loader, const Shape& shape)
    : backend_(loader.backend),
      shape_(shape),
      first_convolution_(
          loader.convolution_as_linear("encoder.conv1", shape.width, shape.mel_bins, 3)),
      second_convolution_(
          loader.convolution_as_linear("encoder.conv2", shape.width, shape.width, 3)),
      positions_(load_positions(loader, "encoder", shape.encoder.positions, shape.width)),
      norm_(loader.layer_norm("encoder.layer_norm", shape.width)) {
  const int width = shape.width;
  for (int layer = 0; layer < shape.encoder.layers; ++layer) {
    const std::string name = "encoder.layers." + std::to_string(layer);
    layers_.push_back({load_self_attention(loader, name, width),
                       load_feed_forward(loader, name, width, shape.encoder.feed_forward)});
  }
  for (int layer = 0; layer < shape.decoder.layers; ++layer) {
    const std::string name = "decoder.layers." + std::to_string(layer) + ".encoder_attn";
    decoder_keys_values_.push_back(loader.linear(
        {{name + ".k_proj", width, layers::Bias::none}, {name + ".v_proj", width}}, width));
  }
}

int Encoder::steps() const {
  return shape_.encoder.layers +
         (shape_.decoder.layers + decoder_layers_per_step - 1) / decoder_layers_per_step;
}

void Encoder::advance(const compute::KvCache& cache, std::span<Encoding* const> encodings,
                      int count) const {
  std::map<int, std::vector<Encoding*>> by_step;
  for (Encoding* encoding : encodings) {
    if (encoding->steps_done == 0) {
      encoding->hidden = embed(*encoding);
      encoding->mel = std::vector<float>();
    }
    by_step[encoding->steps_done].push_back(encoding);
  }
  for (const auto& [step, batch] : by_step)
    run_steps(cache, step, std::min(step + count, steps()), batch);
}

Tensor Encoder::embed(const Encoding& encoding) const {
  const Frames& frames = encoding.frames;
  const int window = 2 * shape_.encoder.positions;
  const Tensor mel = backend_.upload(encoding.mel, shape_.mel_bins);

  // A thinned window's last row here is pure padding, and stands for all of it.
  const int rows = std::min(window, 2 * frames.unbroken + 1);
  std::vector<std::int32_t> taps;
  for (int row = 0; row < rows; ++row) add_taps(taps, row, window, mel.rows - 1);
  const Tensor first =
      backend_.linear(backend_.gather(mel, backend_.upload(taps), 3), first_convolution_,
                      {.activation = compute::Activation::gelu});
  taps.clear();
  for (const int position : frames.positions) add_taps(taps, 2 * position, window, rows - 1);
  Tensor hidden = backend_.gather(positions_, backend_.upload(frames.positions), 1);
  return backend_.linear(backend_.gather(first, backend_.upload(taps), 3), second_convolution_,
                         {.activation = compute::Activation::gelu, .add_to = &hidden});
}

void Encoder::run_steps(const compute::KvCache& cache, int first_step, int end_step,
                        std::span<Encoding* const> batch) const {
  compute::PackingBuilder builder;
  std::vector<Tensor> parts;
  std::vector<float> biases;
  for (const Encoding* encoding : batch) {
    builder.add(encoding->frames.size(), encoding->frames.size(), *encoding->pages);
    parts.push_back(encoding->hidden);
    std::ranges::copy(encoding->frames.key_bias, std::back_inserter(biases));
  }
  const compute::Packing packing = builder.upload(backend_);
  Tensor hidden = backend_.concatenate(parts);
  const Tensor key_bias = backend_.upload(biases, hidden.rows);

  for (int step = first_step; step < end_step; ++step)
    run_step(cache, packing, step, key_bias, hidden);

  int row = 0;
  for (Encoding* encoding : batch) {
    encoding->steps_done = end_step;
    encoding->hidden =
        finished(*encoding) ? Tensor{} : backend_.slice(hidden, row, encoding->frames.size());
    row += encoding->frames.size();
  }
}

void Encoder::run_step(const compute::KvCache& cache, const compute::Packing& packing, int step,
                       const Tensor& key_bias, Tensor& hidden) const {
  if (step < shape_.encoder.layers) {
    layers_[step].attention.add_to(backend_, hidden, {cache, packing, 0, shape_.encoder.heads},
                                   &key_bias, false);
    layers_[step].feed_forward.add_to(backend_, hidden);
  } else {
    const int first = (step - shape_.encoder.layers) * decoder_layers_per_step;
    const int end = std::min(first + decoder_layers_per_step, shape_.decoder.layers);
    for (int layer = first; layer < end; ++layer) {
      backend_.store(backend_.linear(hidden, decoder_keys_values_[layer], {.norm = &norm_}),
                     &key_bias, {cache, packing, layer, shape_.decoder.heads});
    }
  }
}

}  // namespace troupe::whisper
