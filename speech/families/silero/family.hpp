#pragma once

#include "speech/vad/family.hpp"

namespace troupe::speech {

VadFamily silero_family();

}  // namespace troupe::speech
