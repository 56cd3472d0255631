#pragma once

#include "speech/asr/family.hpp"

namespace troupe::speech {

/// Every family that transcribes.
AsrFamilies asr_families();

}  // namespace troupe::speech
