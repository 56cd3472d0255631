#pragma once

#include <string>
#include <vector>

#include "speech/asr/transcript/cues.hpp"

namespace troupe::speech {

/// Groups a passage's words into cues and lines. Each cue has the times of its words, and starts
/// with `label` and a colon unless that is empty. `free_until` is when the next passage starts.
std::vector<Cue> lay_out(const Passage& passage, const std::string& label, Milliseconds free_until,
                         const CueLimits& limits, text::BreakFinder& finder);

}  // namespace troupe::speech
