#include "speech/asr/transcript/timed_words.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/utf8.hpp"
#include "text/unicode.hpp"

namespace troupe::speech {
namespace {

constexpr Milliseconds min_pause{300};
constexpr double max_seconds = 1e12;

constexpr std::u32string_view sentence_marks = U".!?…。！？؟।";
constexpr std::u32string_view clause_marks = U",;:–—、，；：،؛";
constexpr std::u32string_view closing_marks = U"\"')]»”’」』）";
constexpr std::array<std::u32string_view, 7> titles{U"Mr.", U"Mrs.", U"Ms.",  U"Dr.",
                                                    U"St.", U"Sr.",  U"Prof."};

bool is_among(char32_t letter, std::u32string_view marks) {
  return marks.find(letter) != std::u32string_view::npos;
}

std::u32string printable_code_points(std::string_view text) {
  std::u32string letters;
  while (!text.empty()) {
    const char32_t letter = base::take_character(text).code.value_or(U'\uFFFD');
    const auto category = utf8proc_category(letter);
    const bool is_control = category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
                            category == UTF8PROC_CATEGORY_ZP;
    letters.push_back(is_control ? U' ' : letter);
  }
  return letters;
}

Boundary boundary_after(std::u32string_view word) {
  const bool is_initial = word.size() == 2 && word[1] == U'.' && word[0] != U'I' &&
                          utf8proc_category(word[0]) == UTF8PROC_CATEGORY_LU;
  if (is_initial || std::ranges::find(titles, word) != titles.end()) return Boundary::within_word;
  const std::size_t last = word.find_last_not_of(closing_marks);
  if (last == std::u32string_view::npos) return Boundary::word;
  if (is_among(word[last], sentence_marks)) return Boundary::sentence;
  return is_among(word[last], clause_marks) ? Boundary::clause : Boundary::word;
}

/// How much of `run` goes first: an even share, ending between characters where that can be.
std::size_t first_share(std::u32string_view run, std::size_t max_length) {
  if (run.size() <= max_length) return run.size();
  const std::size_t shares = (run.size() + max_length - 1) / max_length;
  const std::size_t even = run.size() / shares;
  for (std::size_t length = even; length > 0; --length) {
    if (utf8proc_grapheme_break(run[length - 1], run[length])) return length;
  }
  return even;
}

class WordList {
 public:
  explicit WordList(int max_length) : max_length_(max_length) {}

  void add(const Word& word, std::string_view speaker) {
    const std::u32string letters = printable_code_points(word.text);
    const Milliseconds start = std::max(to_milliseconds(word.start), reached_);
    reached_ = std::max(to_milliseconds(word.end), start);
    const auto time_at = [&](std::size_t index) {
      const double share = static_cast<double>(index) / static_cast<double>(letters.size());
      return start + std::chrono::round<Milliseconds>((reached_ - start) * share);
    };
    Milliseconds from = start;
    for (std::size_t at = 0; at < letters.size();) {
      if (letters[at] == U' ') {
        space_pending_ = true;
        ++at;
        continue;
      }
      auto run = std::u32string_view(letters).substr(at, letters.find(U' ', at) - at);
      run = run.substr(0, first_share(run, max_length_));
      at += run.size();
      add_run(run, from, time_at(at));
      words_.back().speaker = speaker;
      from = words_.back().end;
    }
  }

  void end_segment(Boundary boundary) {
    if (!words_.empty()) improve_boundary(boundary);
  }

  std::vector<TimedWord> take() { return std::move(words_); }

 private:
  void add_run(std::u32string_view run, Milliseconds start, Milliseconds end) {
    if (!words_.empty()) {
      // Scripts without spaces break anywhere; the rest of "well-known" or "3.5" should stay.
      const bool continues =
          !space_pending_ && (run[0] < 0x80 || is_among(run[0], clause_marks) ||
                              is_among(run[0], sentence_marks) || is_among(run[0], closing_marks));
      if (continues) words_.back().boundary = Boundary::within_word;
      if (start - words_.back().end >= min_pause) improve_boundary(Boundary::pause);
    }
    words_.push_back({.text = text::to_utf8(run),
                      .length = static_cast<int>(run.size()),
                      .space_before = space_pending_,
                      .start = start,
                      .end = end,
                      .boundary = boundary_after(run)});
    space_pending_ = false;
  }

  void improve_boundary(Boundary boundary) {
    words_.back().boundary = std::min(words_.back().boundary, boundary);
  }

  int max_length_;
  std::vector<TimedWord> words_;
  Milliseconds reached_{};
  bool space_pending_ = false;
};

}  // namespace

Milliseconds to_milliseconds(double seconds) {
  return Milliseconds(seconds > 0 ? std::llround(std::min(seconds, max_seconds) * 1000) : 0);
}

std::string on_one_line(std::string_view text) {
  return text::to_utf8(printable_code_points(text));
}

std::vector<TimedWord> timed_words(const Transcript& transcript, int max_length) {
  WordList list(max_length);
  const auto& segments = transcript.segments;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    for (const Word& word : segments[i].words) list.add(word, segments[i].speaker);
    const bool ends_language =
        i + 1 < segments.size() && segments[i + 1].language != segments[i].language;
    list.end_segment(ends_language ? Boundary::sentence : Boundary::segment);
  }
  return list.take();
}

}  // namespace troupe::speech
