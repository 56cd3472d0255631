#include "models/kokoro/prosody.hpp"

#include <cmath>
#include <stdexcept>

namespace troupe::kokoro {
namespace {

constexpr int encoder_layers = 3;
/// A duration is the sum of this many probabilities: that the phoneme outlasts 0 frames, 1, and so
/// on.
constexpr int longest_duration = 50;

}  // namespace

ProsodyPredictor::Contour::Contour(const Loader& loader, const std::string& name, int width)
    : blocks(load_blocks(loader, name + ".", width)),
      output(loader.convolution(name + "_proj", 1, blocks.back().outputs())) {}

std::vector<float> ProsodyPredictor::Contour::predict(Backend& backend, Tensor hidden,
                                                      const Tensor& style) const {
  for (const ResidualBlock& block : blocks) hidden = block.apply(backend, hidden, style);
  return backend.download(output.apply(backend, hidden, compute::one_run(backend, hidden.rows)));
}

layers::TwoWayLstm ProsodyPredictor::load_lstm(const Loader& loader,
                                               const std::string& name) const {
  require(width() % 32 == 0, "its prosody predictor's width is no multiple of 32");
  return {loader, "predictor." + name, "l0", width() + style_width, width() / 2};
}

ProsodyPredictor::ProsodyPredictor(const Loader& loader)
    : albert_(loader),
      duration_lstm_(load_lstm(loader, "lstm")),
      duration_logits_(
          loader.linear({{"predictor.duration_proj.linear_layer", longest_duration}}, width())),
      frame_lstm_(load_lstm(loader, "shared")),
      pitch_(loader, "predictor.F0", width()),
      energy_(loader, "predictor.N", width()) {
  for (int i = 0; i < encoder_layers; ++i) {
    layers_.push_back(
        {load_lstm(loader, "text_encoder.lstms." + std::to_string(2 * i)),
         {loader, "predictor.text_encoder.lstms." + std::to_string(2 * i + 1), width()}});
  }
}

Tensor ProsodyPredictor::encode(Backend& backend, const compute::Indices& ids,
                                const Tensor& style) const {
  const compute::Runs runs = compute::one_run(backend, ids.size);
  const Tensor styles = repeat_rows(backend, style, std::array{ids.size});
  Tensor hidden = side_by_side(backend, {albert_.encode(backend, ids), styles});
  for (const auto& [lstm, norm] : layers_) {
    hidden =
        backend.normalize(lstm.apply(backend, hidden, runs), norm.for_style(backend, style), {});
    hidden = side_by_side(backend, {hidden, styles});
  }
  return hidden;
}

std::vector<int> ProsodyPredictor::durations(Backend& backend, const Tensor& encoded,
                                             float speed) const {
  const Tensor hidden =
      duration_lstm_.apply(backend, encoded, compute::one_run(backend, encoded.rows));
  const std::vector<float> logits = backend.download(backend.linear(hidden, duration_logits_, {}));
  std::vector<int> frames;
  for (auto logit = logits.begin(); logit != logits.end();) {
    double sum = 0;
    for (int i = 0; i < longest_duration; ++i) sum += 1 / (1 + std::exp(-double{*logit++}));
    if (std::isnan(sum)) throw std::runtime_error("the voice gave durations that are not numbers");
    frames.push_back(std::max(1, static_cast<int>(std::lrint(sum / speed))));
  }
  return frames;
}

Contours ProsodyPredictor::contours(Backend& backend, const Tensor& encoded,
                                    std::span<const int> durations, const Tensor& style) const {
  Tensor frames = repeat_rows(backend, encoded, durations);
  frames = frame_lstm_.apply(backend, frames, compute::one_run(backend, frames.rows));
  return {pitch_.predict(backend, frames, style), energy_.predict(backend, frames, style)};
}

}  // namespace troupe::kokoro
