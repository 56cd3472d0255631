#pragma once

#include "speech/asr/family.hpp"

namespace troupe::speech {

/// NVIDIA's Parakeet TDT, in the files that transformers reads.
AsrFamily parakeet_family();

}  // namespace troupe::speech
