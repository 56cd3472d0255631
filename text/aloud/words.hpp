#pragma once

#include <string>
#include <string_view>

#include "troupe/lexicon.hpp"

// A `language` here is a tag such as "en-US", "en_GB" or "de". Its region decides the order of a
// date, for one. English rules read only English; an empty or unknown tag changes little.
namespace troupe::text {

/// The words that a person would say for a sentence, with its punctuation, for a voice that reads
/// letters: "Dr. Lee ran 5 km." is "Doctor Lee ran five kilometers." Throws an `Error` if the
/// sentence has a term whose entry is IPA, which such a voice cannot say.
std::string spoken_words(std::string_view sentence, std::string_view language,
                         const Lexicon& lexicon = {});

/// What `spoken_words` does once the characters are plain and the lexicon has been applied, except
/// that numbers stay digits in other languages than English. eSpeak NG knows more of their grammar
/// than a spelling without context does.
std::string written_out(std::string_view sentence, std::string_view language);

}  // namespace troupe::text
