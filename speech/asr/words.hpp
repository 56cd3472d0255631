#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "audio/loudness.hpp"
#include "text/token_table.hpp"
#include "troupe/transcript.hpp"

namespace troupe::speech {

/// A pause of so many seconds ends a segment.
inline constexpr double gap_between_segments = 0.8;

struct DecodedWord {
  Word word;
  std::vector<Token> tokens;
  std::string language;
};

struct TimedToken {
  int id = 0;
  float logprob = 0;
  double start = 0;
  double end = 0;
};

/// Groups tokens into words of whole characters, with their punctuation. In scripts that have no
/// spaces, a word is the least run of tokens that is whole characters.
std::vector<DecodedWord> group_words(std::span<const TimedToken> tokens,
                                     const std::shared_ptr<const text::TokenTable>& table);

/// Alignment gives every moment to some word. This takes the pauses out again.
void trim_pauses(std::span<DecodedWord> words, std::span<const audio::Stretch> pauses);

/// A word's letters and digits, in lower case: what two hearings of it have in common.
std::string bare_word(std::string_view text);
bool are_same(const DecodedWord& left, const DecodedWord& right);

bool ends_with_mark(const Word& word);
bool ends_sentence(std::string_view text);

/// How many times smaller zlib makes the text. Repetition makes it high.
float compression_ratio(std::string_view text);

}  // namespace troupe::speech
