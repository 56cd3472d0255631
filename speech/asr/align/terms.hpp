#pragma once

#include <bitset>
#include <cstddef>
#include <string_view>
#include <vector>

namespace troupe::speech {

/// What a script and a transcript are compared by: a word, a part of one between hyphens or dashes,
/// or one character in a language without spaces. Case, accents and punctuation do not count.
struct Term {
  /// A bit for each letter and each pair of letters. Like spellings share most of theirs.
  using Outline = std::bitset<128>;

  std::size_t spelling = 0;  ///< A hash of its letters.
  Outline outline;
  int word = 0;  ///< The index of the word that it comes from.
  int letters = 0;
  int digits = 0;              ///< Of those letters.
  float probability = 1;       ///< That the model heard it right.
  bool is_short = false;       ///< So short that two texts often share it by chance.
  bool follows_break = false;  ///< It starts a sentence, a line or a segment.
};

/// Adds the terms of one word, of which punctuation has none. They are copies of `like` but for
/// their spelling, and only the first follows a break.
void add_terms(std::string_view word, Term like, std::vector<Term>& terms);

/// From 0, for nothing in common, to 1.
float likeness(const Term::Outline& one, const Term::Outline& other);

}  // namespace troupe::speech
