#pragma once

#include "models/whisper/shape.hpp"
#include "speech/asr/family.hpp"

namespace troupe::speech {

AsrFamily whisper_family();

MemoryNeeds whisper_memory_needs(const whisper::Shape& shape, const compute::Backend& backend,
                                 const Device& device);

}  // namespace troupe::speech
