#pragma once

#include "troupe/adapter.hpp"

namespace troupe::speech {

/// Has a plan's segmenter tell each `PieceTask` its `earlier_language`, so that a recording in a
/// language that the first model lacks does not pay for both. Which piece that is depends only on
/// the task's place in the recording, and never on which piece finished first.
void tell_earlier_languages(Plan& plan);

}  // namespace troupe::speech
