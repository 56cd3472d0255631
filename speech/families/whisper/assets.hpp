#pragma once

#include "audio/mel.hpp"
#include "models/whisper/frames.hpp"
#include "speech/families/whisper/model_config.hpp"

namespace troupe::speech {

/// What the sequences of one model share, off the device.
struct WhisperAssets {
  text::Tokenizer tokenizer;
  WhisperConfig config;
  audio::MelSpectrogram mel;
  bool thin_padding = false;
  whisper::Thinning thinning;
  std::size_t page_bytes = 0;
};

}  // namespace troupe::speech
