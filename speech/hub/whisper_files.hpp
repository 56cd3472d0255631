#pragma once

#include "speech/hub/snapshot.hpp"

namespace troupe::speech {

/// A Whisper model's configs, tokenizer and weights, in whichever forms its repository has them.
FileList whisper_files();

}  // namespace troupe::speech
