#pragma once

#include "speech/tts/voice_source.hpp"

namespace troupe::speech {

/// A voice is an .onnx file with its settings beside it, a folder with one, or a name of the form
/// LANGUAGE_REGION-NAME-QUALITY in rhasspy/piper-voices.
VoiceSource piper_voices();

}  // namespace troupe::speech
