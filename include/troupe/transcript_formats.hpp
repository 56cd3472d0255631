#pragma once

#include <string>
#include <string_view>

#include "troupe/transcript.hpp"

// These need the library Troupe::transcript. Times are rounded to milliseconds.
namespace troupe {

/// One line with its newline, or one for each change of speaker or channel, or nothing if no word
/// was spoken. Control characters become spaces.
std::string format_text(const Transcript& transcript);

/// One object, on one line with no newline, in the shape of OpenAI's `verbose_json`.
std::string format_verbose_json(const Transcript& transcript, bool with_words = false);

/// What the cues of subtitles keep to. A wide character, as of Chinese, takes two columns.
struct CueLimits {
  int line_width = 42;          ///< In columns, from 10 to 100.
  int cue_lines = 2;            ///< 1 or 2.
  double min_cue_duration = 1;  ///< In seconds, from 0 to the next. Crowded cues may get less.
  double max_cue_duration = 7;  ///< In seconds, from 1 to 60.
  /// In columns a second, from 1 to 100. A cue stays until it is read, if the next one allows.
  double reading_speed = 17;

  bool operator==(const CueLimits&) const = default;
};

// Subtitles. The cues of a channel are in order and never overlap, and each has one speaker. Both
// throw an `Error` for limits that are out of range.

/// SRT has no escapes, so look-alikes replace the characters that a player would take for markup.
std::string format_srt(const Transcript& transcript, const CueLimits& limits = {});
std::string format_vtt(const Transcript& transcript, const CueLimits& limits = {});

/// A line for each of its turns, in NIST's format. Spaces in names become underscores.
std::string format_rttm(const Transcript& transcript, std::string_view recording);

}  // namespace troupe
