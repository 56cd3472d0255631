#include "speech/asr/transcript/cue_times.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "text/lines/width.hpp"

namespace troupe::speech {
namespace {

/// A viewer would notice more.
constexpr Milliseconds longest_shift{500};

/// The starts that are `least` apart and move least, by the sum of squares. Cues that crowd each
/// other form a block, which moves as one: this is isotonic regression, by pooling neighbours.
std::vector<Milliseconds> spread_starts(std::span<const Cue> cues, Milliseconds least,
                                        Milliseconds duration) {
  struct Block {
    std::int64_t size;
    /// Where the first of all cues would start, if all were as crowded as these.
    std::chrono::duration<double, std::milli> origin;
  };
  std::vector<Block> blocks;
  for (std::int64_t index = 0; const Cue& cue : cues) {
    Block block{1, cue.start - least * index++};
    for (; !blocks.empty() && blocks.back().origin > block.origin; blocks.pop_back()) {
      const Block& before = blocks.back();
      block.size += before.size;
      block.origin += (before.origin - block.origin) * before.size / block.size;
    }
    blocks.push_back(block);
  }
  const Milliseconds latest = duration - least * std::ssize(cues);
  std::vector<Milliseconds> starts;
  for (const Block& block : blocks) {
    const Milliseconds origin =
        std::max(Milliseconds(), std::min(std::chrono::round<Milliseconds>(block.origin), latest));
    for (std::int64_t member = 0; member < block.size; ++member)
      starts.push_back(origin + least * std::ssize(starts));
  }
  return starts;
}

Milliseconds time_to_read(const Cue& cue, const CueLimits& limits) {
  int columns = 0;
  for (const std::string& line : cue.lines) columns += text::display_width(line);
  return to_milliseconds(std::max(columns / limits.reading_speed, limits.min_cue_duration));
}

}  // namespace

void set_times(std::span<Cue> cues, Milliseconds duration, const CueLimits& limits) {
  if (cues.empty()) return;
  constexpr Milliseconds instant{1};
  duration = std::max(duration, cues.back().end);
  const std::vector<Milliseconds> starts =
      spread_starts(cues, to_milliseconds(limits.min_cue_duration), duration);
  Milliseconds earliest{};
  for (std::size_t index = 0; index < cues.size(); ++index) {
    Cue& cue = cues[index];
    const Milliseconds latest = std::max(cue.start, std::min(cue.start + longest_shift, duration));
    cue.start = std::max(std::clamp(starts[index], cue.start - longest_shift, latest), earliest);
    earliest = cue.start + instant;
  }
  for (std::size_t index = 0; index < cues.size(); ++index) {
    Cue& cue = cues[index];
    const Milliseconds next = index + 1 < cues.size() ? cues[index + 1].start : duration;
    const Milliseconds wanted = std::max(cue.end, cue.start + time_to_read(cue, limits));
    cue.end = std::clamp(std::min(wanted, next), cue.start + instant,
                         cue.start + to_milliseconds(limits.max_cue_duration));
  }
}

}  // namespace troupe::speech
