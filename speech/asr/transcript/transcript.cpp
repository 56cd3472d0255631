#include "troupe/transcript.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace troupe {

void Transcript::append(Transcript next) {
  if (!next.language.empty()) language = std::move(next.language);
  translated = translated || next.translated;
  duration = std::max(duration, next.duration);
  if (next.expected_duration) expected_duration = next.expected_duration;
  std::ranges::move(next.segments, std::back_inserter(segments));
  for (std::string& warning : next.warnings) {
    if (std::ranges::find(warnings, warning) == warnings.end()) {
      warnings.push_back(std::move(warning));
    }
  }
}

std::string Transcript::text() const {
  std::string joined;
  for (int channel = 0; const TranscriptSegment& segment : segments) {
    if (std::exchange(channel, segment.channel) != segment.channel) {
      joined.append(joined.empty() ? "Channel " : "\nChannel ").append(std::to_string(channel));
      joined += segment.text.starts_with(' ') ? ":" : ": ";
    }
    joined += segment.text;
  }
  joined.erase(0, joined.find_first_not_of(' '));
  return joined;
}

}  // namespace troupe
