#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>

#include "base/utf8.hpp"
#include "speech/asr/transcript/cues.hpp"
#include "text/unicode.hpp"
#include "troupe/transcript_formats.hpp"

namespace troupe {
namespace {

std::string clock_time(speech::Milliseconds time, char decimal_mark) {
  const std::chrono::hh_mm_ss parts(time);
  std::array<char, 48> text{};
  std::snprintf(text.data(), text.size(), "%02lld:%02d:%02d%c%03d",
                static_cast<long long>(parts.hours().count()),
                static_cast<int>(parts.minutes().count()),
                static_cast<int>(parts.seconds().count()), decimal_mark,
                static_cast<int>(parts.subseconds().count()));
  return text.data();
}

std::string without_srt_markup(std::string_view line) {
  std::string text;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const unsigned char next = at + 1 < line.size() ? line[at + 1] : ' ';
    if (line[at] == '<' && (std::isalpha(next) != 0 || next == '/')) {
      text += "‹";
    } else if (line[at] == '>' && text.ends_with("--")) {
      text += "›";
    } else if (line[at] == '{' && next == '\\') {
      text += "｛";
    } else {
      text += line[at];
    }
  }
  return text;
}

std::string escaped_for_vtt(std::string_view line) {
  std::string text;
  for (const char byte : line) {
    if (byte == '&') {
      text += "&amp;";
    } else if (byte == '<') {
      text += "&lt;";
    } else if (byte == '>') {
      text += "&gt;";
    } else {
      text += byte;
    }
  }
  return text;
}

std::string cue_block(const speech::Cue& cue, char decimal_mark,
                      std::string (*as_text)(std::string_view), const std::string& voice_tag = "") {
  std::string block = clock_time(cue.start, decimal_mark) + " --> " +
                      clock_time(cue.end, decimal_mark) + '\n' + voice_tag;
  for (const std::string& line : cue.lines) block += as_text(line) + '\n';
  return block + '\n';
}

bool is_split(const Transcript& transcript) {
  return !transcript.segments.empty() && transcript.segments.front().channel > 0;
}

bool has_speakers(const Transcript& transcript) {
  return !transcript.segments.empty() && !transcript.segments.front().speaker.empty();
}

/// RTTM's fields are parted by spaces.
std::string rttm_field(std::string_view text) {
  std::u32string letters = base::code_points(speech::on_one_line(text));
  std::ranges::replace_if(
      letters, [](char32_t letter) { return utf8proc_category(letter) == UTF8PROC_CATEGORY_ZS; },
      U'_');
  return letters.empty() ? "<NA>" : text::to_utf8(letters);
}

std::string rttm_seconds(speech::Milliseconds time) {
  return std::to_string(time.count() / 1000) + '.' +
         std::to_string(1000 + time.count() % 1000).substr(1);
}

}  // namespace

std::string format_text(const Transcript& transcript) {
  if (is_split(transcript) || has_speakers(transcript)) {
    Transcript tidy = transcript;
    for (TranscriptSegment& segment : tidy.segments) {
      segment.text = speech::on_one_line(segment.text);
      segment.speaker = speech::on_one_line(segment.speaker);
    }
    return tidy.text() + '\n';
  }
  const std::string line = speech::on_one_line(transcript.text());
  return line.empty() ? line : line + '\n';
}

std::string format_srt(const Transcript& transcript, const CueLimits& limits) {
  std::string text;
  int number = 0;
  for (const speech::Cue& cue : speech::make_cues(transcript, limits, speech::Names::in_text))
    text += std::to_string(++number) + '\n' + cue_block(cue, ',', without_srt_markup);
  return text;
}

std::string format_vtt(const Transcript& transcript, const CueLimits& limits) {
  std::string text = "WEBVTT\n\n";
  for (const speech::Cue& cue : speech::make_cues(transcript, limits, speech::Names::apart)) {
    const std::string voice = cue.speaker.empty() ? "" : "<v " + escaped_for_vtt(cue.speaker) + '>';
    text += cue_block(cue, '.', escaped_for_vtt, voice);
  }
  return text;
}

std::string format_rttm(const Transcript& transcript, std::string_view recording) {
  const std::string head = "SPEAKER " + rttm_field(recording) + " 1 ";
  std::string text;
  for (const SpeakerTurn& turn : transcript.turns) {
    const speech::Milliseconds start = speech::to_milliseconds(turn.start);
    const speech::Milliseconds end = std::max(start, speech::to_milliseconds(turn.end));
    text += head + rttm_seconds(start) + ' ' + rttm_seconds(end - start) + " <NA> <NA> " +
            rttm_field(turn.speaker) + " <NA> <NA>\n";
  }
  return text;
}

}  // namespace troupe
