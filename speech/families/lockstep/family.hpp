#pragma once

#include "speech/asr/family.hpp"

namespace troupe::speech {

/// Audio8 and Voxtral Realtime, which give one token for every 80 ms of sound.
AsrFamily lockstep_family();

}  // namespace troupe::speech
