#include "troupe/transcript.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace troupe {
namespace {

std::string joined_text(const std::vector<TranscriptSegment>& segments, bool with_speakers) {
  std::string joined;
  std::string last_label;
  for (const TranscriptSegment& segment : segments) {
    std::string label = with_speakers ? segment.speaker : "";
    if (segment.channel > 0) label = "Channel " + std::to_string(segment.channel);
    if (std::exchange(last_label, label) != label) {
      joined.append(joined.empty() ? "" : "\n").append(label);
      joined += segment.text.starts_with(' ') ? ":" : ": ";
    }
    joined += segment.text;
  }
  joined.erase(0, joined.find_first_not_of(' '));
  return joined;
}

}  // namespace

void Transcript::append(Transcript next) {
  if (!next.language.empty()) language = std::move(next.language);
  translated = translated || next.translated;
  duration = std::max(duration, next.duration);
  if (next.expected_duration) expected_duration = next.expected_duration;
  std::ranges::move(next.segments, std::back_inserter(segments));
  std::ranges::move(next.turns, std::back_inserter(turns));
  is_aligned = is_aligned || next.is_aligned;
  std::ranges::move(next.unscripted, std::back_inserter(unscripted));
  for (std::string& warning : next.warnings) {
    if (std::ranges::find(warnings, warning) == warnings.end()) {
      warnings.push_back(std::move(warning));
    }
  }
}

std::string Transcript::text() const { return joined_text(segments, true); }

std::string Transcript::text_without_speakers() const { return joined_text(segments, false); }

}  // namespace troupe
