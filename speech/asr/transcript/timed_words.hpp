#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "troupe/transcript.hpp"

namespace troupe::speech {

using Milliseconds = std::chrono::milliseconds;

/// What follows a word, from the best place for a break to the worst.
enum class Boundary { sentence, segment, clause, pause, word, within_word };

/// Text that a subtitle keeps on one line. It has no spaces or control characters.
struct TimedWord {
  std::string text;
  int length = 0;  ///< In code points.
  bool space_before = false;
  Milliseconds start{};
  Milliseconds end{};
  Boundary boundary = Boundary::word;
  std::string_view speaker;  ///< It lies in the transcript.
};

/// Rounds a time. A negative one, or one that is no number, becomes zero.
Milliseconds to_milliseconds(double seconds);

/// Replaces control characters and line separators with spaces.
std::string on_one_line(std::string_view text);

/// All the words, in order of time. Any longer than `max_length` is split, and its time shared.
std::vector<TimedWord> timed_words(const Transcript& transcript, int max_length);

}  // namespace troupe::speech
