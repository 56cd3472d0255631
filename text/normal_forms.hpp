#pragma once

#include <string>
#include <string_view>

// All text here is valid UTF-8.
namespace troupe::text {

/// Unicode's form NFC, in which an accent is one with its letter.
std::string composed(std::string_view text);

/// In lower case, with ligatures and the like spelt out, and no marks or invisible characters.
std::string without_case_or_accents(std::string_view text);

}  // namespace troupe::text
