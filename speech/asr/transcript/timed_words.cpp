#include "speech/asr/transcript/timed_words.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/utf8.hpp"
#include "text/lines/width.hpp"
#include "text/unicode.hpp"

namespace troupe::speech {
namespace {

constexpr double max_seconds = 1e12;
/// No word reaches across a longer silence, whatever a dictionary says.
constexpr Milliseconds longest_pause_in_passage{3000};

/// A long word's time is shared by its bytes, which is even enough within one script.
Milliseconds time_at(const Passage::Span& span, std::size_t offset) {
  const double share = static_cast<double>(std::clamp(offset, span.first, span.past) - span.first) /
                       static_cast<double>(span.past - span.first);
  return span.start + std::chrono::round<Milliseconds>((span.end - span.start) * share);
}

void append_with_single_spaces(std::string& text, std::string_view more) {
  for (const char byte : more) {
    if (byte != ' ' || (!text.empty() && text.back() != ' ')) text += byte;
  }
}

}  // namespace

Milliseconds to_milliseconds(double seconds) {
  return Milliseconds(seconds > 0 ? std::llround(std::min(seconds, max_seconds) * 1000) : 0);
}

std::string on_one_line(std::string_view text) {
  std::u32string letters;
  while (!text.empty()) {
    const char32_t letter = base::take_character(text).code.value_or(U'\uFFFD');
    const auto category = text::category_of(letter);
    const bool is_control = category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
                            category == UTF8PROC_CATEGORY_ZP;
    letters.push_back(is_control ? U' ' : letter);
  }
  return text::to_utf8(letters);
}

std::vector<Passage> passages_of(std::span<const TranscriptSegment* const> segments,
                                 bool is_translated) {
  std::vector<Passage> passages;
  Milliseconds reached{};
  for (const TranscriptSegment* segment : segments) {
    const std::string speaker = on_one_line(segment->speaker);
    const std::string language = is_translated ? "en" : segment->language;
    for (const Word& word : segment->words) {
      const std::string text = on_one_line(word.text);
      if (text.find_first_not_of(' ') == std::string::npos) {
        if (!passages.empty()) append_with_single_spaces(passages.back().text, text);
        continue;
      }
      const Milliseconds start = std::max(to_milliseconds(word.start), reached);
      if (passages.empty() || passages.back().speaker != speaker ||
          passages.back().language != language || start - reached > longest_pause_in_passage)
        passages.push_back({speaker, language});
      reached = std::max(to_milliseconds(word.end), start);
      Passage& passage = passages.back();
      const std::size_t before = passage.text.size();
      append_with_single_spaces(passage.text, text);
      passage.spans.push_back({passage.text.find_first_not_of(' ', before),
                               passage.text.find_last_not_of(' ') + 1, start, reached});
    }
    if (!passages.empty()) passages.back().spans.back().ends_segment = true;
  }
  for (Passage& passage : passages) passage.text.resize(passage.spans.back().past);
  return passages;
}

std::vector<TimedWord> timed_words(const Passage& passage, int most_columns,
                                   text::BreakFinder& finder) {
  std::vector<TimedWord> words;
  auto span = passage.spans.begin();
  std::size_t first = 0;
  for (auto [end, boundary] : finder.find(passage.text, passage.language, most_columns)) {
    const std::size_t past = end - static_cast<std::size_t>(passage.text[end - 1] == ' ');
    const std::size_t from = std::exchange(first, end);
    const std::size_t begin = from + static_cast<std::size_t>(passage.text[from] == ' ');
    if (begin > from && !words.empty()) words.back().has_space_after = true;
    if (begin >= past) continue;
    while (span->past <= begin) ++span;
    const Milliseconds start = time_at(*span, begin);
    while (span->past < past) ++span;
    // Without punctuation, a segment's end is the only sign of a clause's.
    if (span->ends_segment && span->past == past && boundary < text::Boundary::tight)
      boundary = std::min(boundary, text::Boundary::clause);
    const auto text = std::string_view(passage.text).substr(begin, past - begin);
    words.push_back(
        {text, text::display_width(text), start, time_at(*span, past), boundary, past < end});
  }
  return words;
}

}  // namespace troupe::speech
