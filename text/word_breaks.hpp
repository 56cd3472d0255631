#pragma once

#include <string>
#include <string_view>

// Where the words of a model's text begin. All text here is valid UTF-8.
namespace troupe::text {

bool is_letter_or_digit(char32_t character);

/// Of Thai, Lao, Tibetan, Myanmar or Khmer, or of Chinese or Japanese with their punctuation.
bool is_unspaced(char32_t character);

/// Whether `next`, a token's whole characters, begins a new word after `word`. In scripts that have
/// no spaces, each such token does, unless it is a mark or closing punctuation.
bool starts_word(std::string_view word, std::string_view next);

/// The pieces of a recording are joined as they are, so a piece's first word needs a space before
/// it, unless its script has none. A model does not always write one.
void space_first_word(std::string& word);

}  // namespace troupe::text
