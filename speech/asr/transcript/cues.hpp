#pragma once

#include <string>
#include <vector>

#include "speech/asr/transcript/timed_words.hpp"

namespace troupe::speech {

struct Cue {
  static constexpr int max_line_length = 42;  ///< In code points.
  static constexpr Milliseconds max_duration{7000};
  /// A longer pause between two words always ends a cue.
  static constexpr Milliseconds max_pause{1000};
  /// A shorter cue stays this long if the next one and the end of the recording allow.
  static constexpr Milliseconds readable_duration{700};

  Milliseconds start{};
  Milliseconds end{};              ///< After `start`, and not after the next cue's.
  std::vector<std::string> lines;  ///< One or two, as plain text.
  std::string speaker;             ///< Of all its words.
};

/// Groups the words into the cues that read best within the limits. Each first line leaves room for
/// a speaker's name and a colon, up to half of its length.
std::vector<Cue> make_cues(const Transcript& transcript);

}  // namespace troupe::speech
