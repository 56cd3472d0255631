#pragma once

#include "speech/asr/keywords/tree.hpp"
#include "speech/asr/words.hpp"

namespace troupe::speech {

/// Writes each run of words that is a keyword as the caller spelt it, with the punctuation around
/// it. A term in lower case keeps the capital that starts a sentence. Tokens stay as they are.
void respell(std::vector<DecodedWord>& words, const KeywordTree& keywords);

}  // namespace troupe::speech
