#pragma once

#include <string>
#include <vector>

#include "speech/asr/transcript/timed_words.hpp"
#include "troupe/transcript_formats.hpp"

namespace troupe::speech {

struct Cue {
  Milliseconds start{};
  Milliseconds end{};  ///< After `start`, and not after the start of its channel's next.
  std::vector<std::string> lines;  ///< As plain text, with any label.
  std::string speaker;             ///< Of all its words.
};

/// Whether a speaker's name starts each cue's text, or the format has another place for it.
enum class Names { in_text, apart };

/// The cues that read best within the limits, in the order of their starts. Those of different
/// channels are labelled, and may overlap as their speakers did. Throws an `Error` for wrong
/// limits.
std::vector<Cue> make_cues(const Transcript& transcript, const CueLimits& limits, Names names);

}  // namespace troupe::speech
