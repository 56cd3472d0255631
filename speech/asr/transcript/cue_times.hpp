#pragma once

#include <span>

#include "speech/asr/transcript/cues.hpp"

namespace troupe::speech {

/// Takes one channel's cues with the times of their words, and gives each the time to be read. A
/// cue stays on after its words, up to the next cue or the recording's end. Where that leaves one
/// less than the least duration, starts move, by half a second at most.
void set_times(std::span<Cue> cues, Milliseconds duration, const CueLimits& limits);

}  // namespace troupe::speech
