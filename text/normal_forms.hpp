#pragma once

#include <string>
#include <string_view>

// All text here is valid UTF-8.
namespace troupe::text {

/// Unicode's form NFC, in which an accent is one with its letter.
std::string composed(std::string_view text);

/// Unicode's form NFD, in which an accent follows its letter.
std::string decomposed(std::string_view text);

/// Unicode's form NFKC: "ﬁ" is "fi", "Ⅳ" is "IV" and "²" is "2".
std::string in_ordinary_letters(std::string_view text);

/// In lower case, with ligatures and the like spelt out, and no marks or invisible characters.
std::string without_case_or_accents(std::string_view text);

}  // namespace troupe::text
