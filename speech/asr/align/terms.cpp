#include "speech/asr/align/terms.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/utf8.hpp"
#include "text/chinese_script.hpp"
#include "text/normal_forms.hpp"
#include "text/unicode.hpp"
#include "text/word_breaks.hpp"

namespace troupe::speech {
namespace {

std::size_t outline_bit(char32_t first, char32_t second) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  return ((first * golden_ratio ^ second) * golden_ratio) >> 57U;
}

bool is_decimal(char32_t character) { return text::category_of(character) == UTF8PROC_CATEGORY_ND; }

Term spelt(Term term, std::u32string_view letters) {
  constexpr std::size_t short_letters = 3;
  term.spelling = std::hash<std::u32string_view>()(letters);
  term.letters = static_cast<int>(letters.size());
  term.digits = static_cast<int>(std::ranges::count_if(letters, is_decimal));
  term.is_short = letters.size() <= short_letters;
  for (char32_t before = U' '; const char32_t letter : letters) {
    term.outline.set(outline_bit(0, letter)).set(outline_bit(before, letter));
    before = letter;
  }
  return term;
}

/// Whether a mark that is no letter stands within a term, as in "don't" and "1,000".
bool is_inner_mark(char32_t mark, char32_t before) {
  constexpr std::u32string_view apostrophes = U"'’‘`";
  return apostrophes.find(mark) != std::u32string_view::npos ||
         (is_decimal(before) && (mark == U',' || mark == U'.'));
}

}  // namespace

void add_terms(std::string_view word, Term like, std::vector<Term>& terms) {
  std::u32string letters;
  const auto end_term = [&] {
    if (letters.empty()) return;
    terms.push_back(spelt(like, letters));
    letters.clear();
    like.follows_break = false;
  };
  std::u32string characters = base::code_points(text::without_case_or_accents(word));
  // A script and a model need not write Chinese alike.
  if (std::ranges::any_of(characters, text::is_unspaced))
    characters = base::code_points(text::mostly_simplified(text::to_utf8(characters)));
  for (const char32_t character : characters) {
    if (text::is_letter_or_digit(character)) {
      if (!letters.empty() && (text::is_unspaced(character) || text::is_unspaced(letters.back())))
        end_term();
      letters += character;
    } else if (!letters.empty() && !is_inner_mark(character, letters.back())) {
      end_term();
    }
  }
  end_term();
}

float likeness(const Term::Outline& one, const Term::Outline& other) {
  return static_cast<float>(2 * (one & other).count()) /
         static_cast<float>(one.count() + other.count());
}

}  // namespace troupe::speech
