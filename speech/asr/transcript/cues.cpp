#include "speech/asr/transcript/cues.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "speech/asr/transcript/cue_layout.hpp"
#include "speech/asr/transcript/cue_limits.hpp"
#include "speech/asr/transcript/cue_times.hpp"
#include "troupe/error.hpp"

namespace troupe::speech {

std::vector<Cue> make_cues(const Transcript& transcript, const CueLimits& limits, Names names) {
  if (const auto wrong = wrong_limit(limits))
    throw Error(ErrorCode::invalid_input, std::string(wrong->name) + " must be " + wrong->allowed);
  std::map<int, std::vector<const TranscriptSegment*>> channels;
  for (const TranscriptSegment& segment : transcript.segments) {
    if (!segment.is_unspoken) channels[segment.channel].push_back(&segment);
  }

  const Milliseconds duration = to_milliseconds(transcript.duration);
  text::BreakFinder finder;
  std::multimap<Milliseconds, Cue> by_start;
  for (const auto& [channel, segments] : channels) {
    const std::vector<Passage> passages = passages_of(segments, transcript.translated);
    std::vector<Cue> own;
    for (std::size_t index = 0; index < passages.size(); ++index) {
      const Passage& passage = passages[index];
      std::string label = names == Names::in_text ? passage.speaker : "";
      if (channel > 0) label = "Channel " + std::to_string(channel);
      const Milliseconds free_until =
          index + 1 < passages.size() ? passages[index + 1].spans.front().start : duration;
      std::ranges::move(lay_out(passage, label, free_until, limits, finder),
                        std::back_inserter(own));
    }
    set_times(own, duration, limits);
    for (Cue& cue : own) by_start.emplace(cue.start, std::move(cue));
  }
  std::vector<Cue> cues;
  cues.reserve(by_start.size());
  for (auto& [start, cue] : by_start) cues.push_back(std::move(cue));
  return cues;
}

}  // namespace troupe::speech
