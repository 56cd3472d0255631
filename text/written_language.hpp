#pragma once

#include <span>
#include <string>
#include <string_view>

// What the letters of a text tell of its language. All text here is valid UTF-8.
namespace troupe::text {

/// A set of Europe's alphabets, as bits.
using Scripts = unsigned;
inline constexpr Scripts latin_script = 1;
inline constexpr Scripts greek_script = 2;
inline constexpr Scripts cyrillic_script = 4;
inline constexpr Scripts all_scripts = 7;

/// Those that it has letters of.
Scripts scripts_in(std::string_view text);

/// What a language is written in. One that may be written in several, or in another, has them all.
Scripts scripts_of_language(std::string_view code);

struct WrittenLanguage {
  std::string code;  ///< Empty if the text gives no sign of any candidate.
  bool is_sure = false;
};

/// Which of the candidates a text is in. A few words are seldom enough to be sure.
WrittenLanguage written_language(const std::string& text, std::span<const std::string> candidates);

}  // namespace troupe::text
