#pragma once

#include "speech/asr/align/script.hpp"
#include "troupe/transcript.hpp"

namespace troupe::speech {

/// The script as a transcript, with the times of the words that were `heard` in their places.
/// Throws an `Error` if the two have so little in common that it must be another recording's.
Transcript align_script(const Script& script, Transcript heard);

}  // namespace troupe::speech
