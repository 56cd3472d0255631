#pragma once

#include "troupe/transcription.hpp"

namespace troupe::speech {

/// With its languages as codes, and its prompt cut to what a model can use. Throws an `Error` that
/// names a wrong option.
TranscriptionOptions checked(TranscriptionOptions options);

}  // namespace troupe::speech
