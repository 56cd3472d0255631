#include "speech/families/whisper/padding.hpp"

namespace troupe::speech {

bool thins_padding(const whisper::Shape& shape, Padding padding) {
  if (padding != Padding::automatic) return padding == Padding::thin;
  const auto is = [&](int width, int encoder_layers, int decoder_layers) {
    return shape.width == width && shape.encoder.layers == encoder_layers &&
           shape.decoder.layers == decoder_layers;
  };
  // Base, small and turbo were measured to lose no accuracy by it.
  return is(512, 6, 6) || is(768, 12, 12) || is(1280, 32, 4);
}

whisper::Thinning thinning_for(const whisper::Shape& shape) {
  // Up to small, attention rests on frames all over the padding, and a sample finds enough of them.
  if (shape.width <= 768) return {};
  // Turbo's rests on the window's last frames. Without them it loses punctuation, says words twice,
  // and translates into English.
  return {.whole_end = 128, .shortest_run = 8};
}

bool wants_long_pieces(const whisper::Shape& shape, Padding padding) {
  return !thins_padding(shape, padding) || thinning_for(shape).whole_end > 0;
}

}  // namespace troupe::speech
