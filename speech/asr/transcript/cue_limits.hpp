#pragma once

#include <optional>

#include "troupe/transcript_formats.hpp"

namespace troupe::speech {

struct WrongLimit {
  const char* name;  ///< Of the member, which is also that of the HTTP field and of the flag.
  const char* allowed;
};

/// The first that is out of range.
inline std::optional<WrongLimit> wrong_limit(const CueLimits& limits) {
  const auto within = [](double value, double least, double most) {
    return value >= least && value <= most;
  };
  if (!within(limits.line_width, 10, 100)) return {{"line_width", "from 10 to 100 columns"}};
  if (!within(limits.cue_lines, 1, 2)) return {{"cue_lines", "1 or 2"}};
  if (!within(limits.max_cue_duration, 1, 60))
    return {{"max_cue_duration", "from 1 to 60 seconds"}};
  if (!within(limits.min_cue_duration, 0, limits.max_cue_duration))
    return {{"min_cue_duration", "from 0 seconds to the longest duration of a cue"}};
  if (!within(limits.reading_speed, 1, 100))
    return {{"reading_speed", "from 1 to 100 columns a second"}};
  return std::nullopt;
}

}  // namespace troupe::speech
