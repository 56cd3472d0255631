#pragma once

#include "speech/asr/family.hpp"

namespace troupe::speech {

/// The least that a family can be. It hears one word in every piece: that of its config.json.
AsrFamily toy_family();

}  // namespace troupe::speech
