#include "models/kokoro/decoder.hpp"

namespace troupe::kokoro {
namespace {

constexpr int contour_columns = 2;

Tensor load_table(const Loader& loader, int symbols) {
  const auto table = loader.find("text_encoder.embedding.weight", {symbols, Loader::any});
  require(table.shape[1] % 32 == 0, "its text encoder's width is no multiple of 32");
  return loader.backend.upload(table.values(), static_cast<int>(table.shape[1]));
}

}  // namespace

TextEncoder::TextEncoder(const Loader& loader, int symbols)
    : phonemes_(load_table(loader, symbols)),
      lstm_(loader, "text_encoder.lstm", "l0", outputs(), outputs() / 2) {
  for (int i = 0; i < loader.count("text_encoder.cnn.", ".0.weight"); ++i) {
    const std::string name = "text_encoder.cnn." + std::to_string(i);
    layers_.emplace_back(loader.convolution(name + ".0", outputs(), outputs()),
                         loader.layer_norm(name + ".1", outputs(), ".gamma", ".beta"));
  }
}

Tensor TextEncoder::encode(Backend& backend, const compute::Indices& ids) const {
  const compute::Runs runs = compute::one_run(backend, ids.size);
  Tensor hidden = backend.gather(phonemes_, ids, 1);
  for (const auto& [convolution, norm] : layers_) {
    hidden = backend.normalize(convolution.apply(backend, hidden, runs), norm,
                               {.activation = compute::Activation::leaky_relu});
  }
  return lstm_.apply(backend, hidden, runs);
}

Decoder::Halving::Halving(const Loader& loader, const std::string& name)
    : taps(loader.find(name + ".weight", {1, 1, 3}).values()),
      bias(loader.find(name + ".bias", {1}).values().front()) {}

float Decoder::Halving::at(std::span<const float> contour, std::size_t frame) const {
  const float before = frame == 0 ? 0 : contour[2 * frame - 1];
  return bias + taps[0] * before + taps[1] * contour[2 * frame] + taps[2] * contour[2 * frame + 1];
}

Decoder::Decoder(const Loader& loader, int text_width)
    : pitch_(loader, "decoder.F0_conv"),
      energy_(loader, "decoder.N_conv"),
      first_(loader, "decoder.encode", text_width + contour_columns),
      narrow_text_(loader.convolution("decoder.asr_res.0", Loader::any, text_width)),
      blocks_(load_blocks(loader, "decoder.decode.", first_.outputs(),
                          narrow_text_.filter.outputs + contour_columns)) {
  require(!first_.doubles() && blocks_.back().doubles() && narrow_text_.filter.outputs % 16 == 0,
          "its decoder has a shape that is not supported");
}

Decoder::State Decoder::begin(Backend& backend, const Tensor& text, const Contours& contours,
                              const Tensor& style) const {
  std::vector<float> values;
  for (int frame = 0; frame < text.rows; ++frame)
    values.insert(values.end(),
                  {pitch_.at(contours.pitch, frame), energy_.at(contours.energy, frame)});
  const Tensor prosody = backend.upload(values, contour_columns);
  const Tensor narrow = narrow_text_.apply(backend, text, compute::one_run(backend, text.rows));
  return {first_.apply(backend, side_by_side(backend, {text, prosody}), style),
          side_by_side(backend, {narrow, prosody})};
}

void Decoder::run_block(Backend& backend, int index, State& state, const Tensor& style) const {
  state.hidden =
      blocks_[index].apply(backend, side_by_side(backend, {state.hidden, state.conditions}), style);
}

}  // namespace troupe::kokoro
