#pragma once

#include "speech/tts/family.hpp"

namespace troupe::speech {

TtsFamily pocket_family();

}  // namespace troupe::speech
