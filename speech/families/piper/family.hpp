#pragma once

#include "speech/tts/family.hpp"

namespace troupe::speech {

TtsFamily piper_family();

}  // namespace troupe::speech
