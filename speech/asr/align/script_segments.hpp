#pragma once

#include <optional>
#include <span>
#include <vector>

#include "speech/asr/align/script.hpp"
#include "troupe/transcript.hpp"

namespace troupe::speech {

/// A model may miss a few words, so fewer unspoken ones in a row stay in the segment around them.
inline constexpr int least_words_in_passage = 4;

/// Where a word of the script was heard.
struct Placing {
  double start = 0;
  double end = 0;
  float probability = 0;
  const TranscriptSegment* segment = nullptr;
};

/// Makes segments of all the script's words. `placings` has one for each word, and at least one is
/// set. A word without one takes no time, and lies against the rest of its sentence.
std::vector<TranscriptSegment> script_segments(const Script& script,
                                               std::span<const std::optional<Placing>> placings);

}  // namespace troupe::speech
