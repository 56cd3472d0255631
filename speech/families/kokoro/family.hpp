#pragma once

#include "speech/tts/family.hpp"

namespace troupe::speech {

TtsFamily kokoro_family();

}  // namespace troupe::speech
