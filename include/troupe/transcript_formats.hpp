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

// Subtitles. A cue has at most two lines of 42 code points, lasts at most 7 seconds, and holds no
// pause of more than a second. Cues are in order and never overlap. Each has one speaker.

/// SRT has no escapes, so look-alikes replace the characters that a player would take for markup.
std::string format_srt(const Transcript& transcript);
std::string format_vtt(const Transcript& transcript);

/// A line for each of its turns, in NIST's format. Spaces in names become underscores.
std::string format_rttm(const Transcript& transcript, std::string_view recording);

}  // namespace troupe
