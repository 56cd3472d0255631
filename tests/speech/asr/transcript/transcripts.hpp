#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "troupe/transcript.hpp"

namespace troupe::test {

/// One segment, which ends with the recording.
inline Transcript transcript_of(std::vector<Word> words) {
  TranscriptSegment segment{.start = words.front().start, .end = words.back().end};
  for (const Word& word : words) segment.text += word.text;
  segment.words = std::move(words);
  return {.language = "en", .duration = segment.end, .segments = {segment}};
}

inline Transcript spoken_evenly(const std::string& text, double seconds_a_word = 0.3) {
  std::vector<Word> words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) {
    const double start = seconds_a_word * static_cast<double>(words.size());
    words.push_back({" " + word, start, start + seconds_a_word});
  }
  return transcript_of(words);
}

}  // namespace troupe::test
