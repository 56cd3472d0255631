#include "models/kokoro/network.hpp"

#include <numeric>
#include <utility>

namespace troupe::kokoro {

int Utterance::frames() const { return std::reduce(durations.begin(), durations.end()); }

Network::Network(const Loader& loader)
    : backend_(loader.backend),
      prosody_(loader),
      text_encoder_(loader, symbols()),
      decoder_(loader, text_encoder_.outputs()),
      source_(loader),
      generator_(loader, decoder_.outputs()) {}

std::size_t Network::held_bytes(int frames) const {
  return sizeof(float) * generator_.held_per_frame() * (frames + 1);
}

void Network::plan(Utterance& utterance, int most_frames) const {
  const Tensor style = backend_.upload(std::span(utterance.style).last(style_width), style_width);
  const Tensor encoded = prosody_.encode(backend_, backend_.upload(utterance.ids), style);
  utterance.durations = prosody_.durations(backend_, encoded, utterance.speed);
  if (utterance.frames() <= most_frames)
    utterance.contours = prosody_.contours(backend_, encoded, utterance.durations, style);
}

bool Network::step(Utterance& utterance) const {
  Tensor& style = utterance.sound_style;
  const int block = utterance.steps_done++ - 1;
  if (block < 0) {
    style = backend_.upload(std::span(utterance.style).first(style_width), style_width);
    const Tensor text = text_encoder_.encode(backend_, backend_.upload(utterance.ids));
    utterance.decoder = decoder_.begin(backend_, repeat_rows(backend_, text, utterance.durations),
                                       utterance.contours, style);
    return true;
  }
  if (block < decoder_.blocks()) {
    decoder_.run_block(backend_, block, utterance.decoder, style);
    return true;
  }
  const int unit = block - decoder_.blocks();
  if (unit == 0) {
    utterance.generator = {backend_.upload(std::exchange(utterance.spectra, {}), spectrum_columns),
                           std::exchange(utterance.decoder, {}).hidden};
  }
  generator_.run_step(backend_, unit, utterance.generator, style);
  if (unit + 1 < Generator::steps()) return true;
  utterance.spectra =
      backend_.download(generator_.spectra(backend_, std::exchange(utterance.generator, {})));
  return false;
}

}  // namespace troupe::kokoro
