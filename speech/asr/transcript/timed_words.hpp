#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/lines/breaks.hpp"
#include "troupe/transcript.hpp"

namespace troupe::speech {

using Milliseconds = std::chrono::milliseconds;

/// Rounds a time. A negative one, or one that is no number, becomes zero.
Milliseconds to_milliseconds(double seconds);

/// Replaces control characters and line separators with spaces.
std::string on_one_line(std::string_view text);

/// What one speaker says in one language, with no silence of several seconds.
struct Passage {
  /// One of the transcript's words, which in a script without spaces may be a part of a real one.
  struct Span {
    std::size_t first = 0;  ///< In bytes. It neither starts nor ends with a space.
    std::size_t past = 0;
    Milliseconds start{};
    Milliseconds end{};
    bool ends_segment = false;
  };

  std::string speaker;
  std::string language;     ///< Of the text.
  std::string text;         ///< On one line, with single spaces and none at its ends.
  std::vector<Span> spans;  ///< At least one. They are in order, and never overlap.
};

std::vector<Passage> passages_of(std::span<const TranscriptSegment* const> segments,
                                 bool is_translated);

/// Text that a subtitle keeps on one line.
struct TimedWord {
  std::string_view text;  ///< It lies in the passage, and has no spaces at its ends.
  int width = 0;
  Milliseconds start{};
  Milliseconds end{};
  text::Boundary boundary = text::Boundary::word;  ///< After it.
  bool has_space_after = false;
};

/// The passage from each possible break to the next. Where a break lies within a span, its time is
/// shared. Only a single character can be wider than `most_columns`.
std::vector<TimedWord> timed_words(const Passage& passage, int most_columns,
                                   text::BreakFinder& finder);

}  // namespace troupe::speech
