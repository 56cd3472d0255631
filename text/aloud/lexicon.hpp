#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "troupe/lexicon.hpp"

// Finding a lexicon's terms in a text. Texts and terms have been through `plain_characters`.
namespace troupe::text {

/// With its texts as `plain_characters` gives them. Throws an `Error` for an entry that is empty or
/// too long, or for too many.
Lexicon checked_lexicon(const Lexicon& lexicon);

/// What is between the slashes; nothing if `said` is ordinary words.
std::optional<std::string_view> ipa_in(std::string_view said);

/// `replacement` gets the term as the text has it, and its entry.
std::string replace_terms(
    std::string_view text, const Lexicon& lexicon,
    const std::function<std::string(std::string_view, const Lexicon::value_type&)>& replacement);

/// The entries that `replace_terms` would use.
Lexicon entries_used_in(std::string_view text, const Lexicon& lexicon);

}  // namespace troupe::text
