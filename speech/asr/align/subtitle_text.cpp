#include "speech/asr/align/subtitle_text.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/ascii.hpp"
#include "text/pattern.hpp"
#include "text/unicode.hpp"

namespace troupe::speech {
namespace {

using Groups = text::Pattern::Groups;

/// A cue's line of times, with the number that SRT puts above it.
const text::Pattern& cue_head() {
  static const text::Pattern pattern(
      R"((?m)^(?:\h*+\d++\h*+\n++)?\h*+\d++(?::\d++){1,3}(?:[.,]\d++)?\h*+-{1,2}>\h*+\d++:\d.*+)");
  return pattern;
}

std::string removed(const Groups& /*match*/) { return ""; }

/// A reference that names no character stays as it is written.
std::string character_of(const Groups& reference) {
  static const std::map<std::string_view, std::string> named{
      {"amp", "&"},  {"lt", "<"},   {"gt", ">"},       {"quot", "\""},
      {"apos", "'"}, {"nbsp", " "}, {"lrm", "\u200E"}, {"rlm", "\u200F"}};
  if (const auto found = named.find(reference[1]); found != named.end()) return found->second;
  const bool is_hex = !reference[3].empty();
  const std::string_view digits = reference[is_hex ? 3 : 2];
  int code = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 10);
  if (code == 0 || !utf8proc_codepoint_valid(code)) return std::string(reference[0]);
  return text::to_utf8(std::u32string(1, static_cast<char32_t>(code)));
}

std::string text_of_srt_cue(std::string_view cue) {
  // SRT has no escapes, so only the tags that players know are markup.
  static const text::Pattern markup(R"((?i)</?(?:[bisu]|font)(?:\h[^<>]*+)?>|\{\\[^{}]*+\})");
  static const text::Pattern line_break(R"((?i:<br\h*+/?>)|\\[Nh])");
  return line_break.replace(markup.replace(cue, removed), [](const Groups&) { return " "; });
}

std::string text_of_vtt_cue(std::string_view cue) {
  static const text::Pattern blank_line(R"(\n\h*+\n)");
  // Ruby text only tells how to read the text before it.
  static const text::Pattern markup(R"(<rt>[^<]*+|</?[A-Za-z\d][^<>]*+>)");
  static const text::Pattern reference(R"(&(?:([a-z]++)|#(\d++)|#[xX]([[:xdigit:]]++));)");
  // What follows a blank line is a note, a style, or the next cue's name.
  if (const Groups end = blank_line.find(cue); !end.empty())
    cue = cue.substr(0, end[0].data() - cue.data());
  return reference.replace(markup.replace(cue, removed), character_of);
}

}  // namespace

std::string subtitle_text(std::string_view text) {
  const bool is_vtt = base::trimmed(text).starts_with("WEBVTT");
  Groups head = cue_head().find(text);
  if (!is_vtt && head.empty()) return std::string(text);
  std::string lines;
  while (!head.empty()) {
    text.remove_prefix(head[0].data() + head[0].size() - text.data());
    head = cue_head().find(text);
    const std::string_view cue = head.empty() ? text : text.substr(0, head[0].data() - text.data());
    std::string line = is_vtt ? text_of_vtt_cue(cue) : text_of_srt_cue(cue);
    std::ranges::replace(line, '\n', ' ');
    lines.append(line).append("\n");
  }
  return lines;
}

}  // namespace troupe::speech
