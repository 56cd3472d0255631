#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/commands.hpp"
#include "speech/asr/transcript/cue_limits.hpp"

// A header, so that CLI11 is compiled only once, with arguments.cpp.
namespace troupe::cli {

inline void add_cue_options(CLI::App& app, CueLimits& limits) {
  const auto add = [&app](const char* flag, auto& value, const char* help) {
    app.add_option(flag, value, help)->capture_default_str();
  };
  add("--line-width", limits.line_width,
      "Of a subtitle, in columns; a Chinese character takes two");
  add("--cue-lines", limits.cue_lines, "The most lines in a cue: 1 or 2");
  add("--min-cue-duration", limits.min_cue_duration, "The shortest cue, in seconds");
  add("--max-cue-duration", limits.max_cue_duration, "The longest cue, in seconds");
  add("--reading-speed", limits.reading_speed,
      "A cue stays until it is read, at these columns a second");
}

inline void check_cue_options(const TranscribeCommand& command) {
  if (const auto wrong = speech::wrong_limit(command.cue_limits)) {
    std::string flag = wrong->name;
    std::ranges::replace(flag, '_', '-');
    throw UsageError("--" + flag + " must be " + wrong->allowed);
  }
  if (command.cue_limits != CueLimits() && std::ranges::none_of(command.formats, is_subtitles))
    throw UsageError("the limits of cues are for --format srt or vtt");
}

}  // namespace troupe::cli
