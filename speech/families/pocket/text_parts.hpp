#pragma once

#include "speech/families/pocket/config.hpp"
#include "text/unigram.hpp"

namespace troupe::speech {

/// With more, the model skips words.
inline constexpr int most_part_tokens = 50;

/// What the model speaks in one go.
struct TextPart {
  std::vector<std::int32_t> tokens;
  int words = 0;
  std::string text;
};

/// Writes a sentence as the model has learnt to read it. A long one is cut near its middle, at a
/// comma or the like if there is one, or else at a space. There are none if it has nothing to say.
std::vector<TextPart> parts_of_sentence(std::string_view sentence, const PocketTextRules& rules,
                                        const text::UnigramTokenizer& tokenizer);

}  // namespace troupe::speech
