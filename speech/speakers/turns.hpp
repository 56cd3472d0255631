#pragma once

#include <span>
#include <vector>

#include "speech/speakers/voices.hpp"

namespace troupe::speech {

struct TimeSpan {
  double start = 0;
  double end = 0;
};

/// For each speaker, when they speak: in order, and with pauses between.
using TurnsBySpeaker = std::vector<std::vector<TimeSpan>>;

/// Has the windows that hold a frame vote on how many speak in it, and who. The windows are in
/// order, and their voices have been clustered into so many `speakers`.
TurnsBySpeaker find_turns(std::span<const HeardWindow> windows, std::size_t speakers);

}  // namespace troupe::speech
