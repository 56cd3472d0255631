#pragma once

#include "speech/families/whisper/model_config.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {

/// The options, with the model's own language and task where the caller has chosen none. Throws an
/// `Error` if the model cannot do what they ask.
TranscriptionOptions options_for(const WhisperConfig& config, TranscriptionOptions options);

}  // namespace troupe::speech
