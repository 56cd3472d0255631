#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace troupe {

/// A user's own pronunciations, from the written term to what is said for it: other words, such as
/// "sequel", or IPA between slashes, such as "/ŋwˈɪn/". A term with a capital matches only in that
/// case, and any other in every case. It matches whole words, and the longest term wins.
using Lexicon = std::map<std::string, std::string, std::less<>>;

inline constexpr std::size_t most_lexicon_entries = 100'000;
/// In bytes, for a term and for what is said.
inline constexpr std::size_t longest_lexicon_text = 200;

/// Reads the bytes of a lexicon file, which has `term = what is said` on each line. Throws an
/// `Error` that starts with `name` and gives the line. This needs the library Troupe::piper.
Lexicon parse_lexicon(std::string_view bytes, const std::string& name);

}  // namespace troupe
