#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::text {

/// It stands between the letters of one phoneme, as in "t^ʃ".
inline constexpr char32_t phoneme_tie = '^';

struct Clause {
  std::string text;
  std::string phonemes;  ///< IPA with ties, and without the text's punctuation.
};

/// What eSpeak NG made of a text.
struct Reading {
  std::vector<Clause> clauses;
  std::string failure;  ///< If not empty, how it crashed or hung.
};

using ClauseReader = std::function<Reading(std::string_view text)>;

/// The sentence in decomposed IPA with ties: a space between words, and one of `.?!,:;` after each
/// clause that ends so. Any bytes are read as text, never as commands.
///
/// A text that `read` fails on, or may have cut short, is read in halves, and those likewise.
/// Throws an `Error` if it fails on a single character, or still fails after 30 seconds.
std::u32string phonemes_of(std::string_view sentence, const ClauseReader& read);

}  // namespace troupe::text
