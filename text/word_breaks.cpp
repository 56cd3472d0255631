#include "text/word_breaks.hpp"

#include <algorithm>
#include <array>

#include "base/utf8.hpp"
#include "text/unicode.hpp"

namespace troupe::text {
namespace {

bool is_opening(char32_t character) {
  const auto category = category_of(character);
  return category == UTF8PROC_CATEGORY_PS || category == UTF8PROC_CATEGORY_PI;
}

}  // namespace

bool is_unspaced(char32_t character) {
  // Korean has spaces, so its letters from U+3130 to U+318F are left out.
  constexpr std::array<std::array<char32_t, 2>, 7> ranges{{{0x0E00, 0x109F},
                                                           {0x1780, 0x17FF},
                                                           {0x2E80, 0x312F},
                                                           {0x3190, 0x9FFF},
                                                           {0xF900, 0xFAFF},
                                                           {0xFF00, 0xFF9F},
                                                           {0x20000, 0x3FFFF}}};
  return std::ranges::any_of(
      ranges, [&](auto range) { return character >= range[0] && character <= range[1]; });
}

bool is_letter_or_digit(char32_t character) {
  const auto category = category_of(character);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

bool starts_word(std::string_view word, std::string_view next) {
  const std::u32string before = base::code_points(word);
  const std::u32string after = base::code_points(next);
  if (after.empty() || std::ranges::none_of(before, is_letter_or_digit)) return false;
  // French sets some closing marks after a space.
  constexpr std::u32string_view closing = U"?!:;»";
  if (after.front() == U' ')
    return after.size() < 2 || closing.find(after[1]) == std::u32string_view::npos;
  if (!is_unspaced(before.back()) && !is_unspaced(after.front())) return false;
  const auto category = category_of(after.front());
  const bool is_mark = category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
  return is_opening(after.front()) || (is_letter_or_digit(after.front()) && !is_mark);
}

void space_first_word(std::string& word) {
  if (word.empty() || word.front() == ' ') return;
  if (std::ranges::none_of(base::code_points(word), is_unspaced)) word.insert(0, 1, ' ');
}

}  // namespace troupe::text
