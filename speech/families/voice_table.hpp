#pragma once

#include <span>

#include "speech/tts/voice_source.hpp"

namespace troupe::speech {

std::span<const VoiceSource> voice_sources();

/// That of the family which claims the name. Piper's takes any other, and says what is wrong with
/// it.
const VoiceSource& source_of_voice(const std::string& voice);

}  // namespace troupe::speech
