#include "speech/asr/keywords/tree.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "base/utf8.hpp"
#include "speech/asr/keywords/likeness.hpp"
#include "text/unicode.hpp"

namespace troupe::speech {
namespace {

using text::is_capital;

/// Everyday words are mostly this short, and only their capitals tell them from names.
constexpr std::size_t longest_short_term = 5;

bool parts_words(char32_t code) {
  return code == U' ' || code == U'.' || code == U'_' || code == U'・' || code == U'·' ||
         text::category_of(code) == UTF8PROC_CATEGORY_PD;
}

bool is_digit(char32_t code) { return text::category_of(code) == UTF8PROC_CATEGORY_ND; }

char32_t in_lower_case(char32_t code) {
  return static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(code)));
}

/// Only the accents of Latin, Greek and Cyrillic letters go. Other scripts' marks are sounds.
char32_t folded(char32_t code) {
  if (code == U'’') return U'\'';
  std::array<utf8proc_int32_t, 4> parts{};
  const auto count = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(code), parts.data(),
                                             parts.size(), UTF8PROC_DECOMPOSE, nullptr);
  const bool has_accent = count > 1 && parts[1] >= 0x300 && parts[1] < 0x370;
  return in_lower_case(has_accent ? static_cast<char32_t>(parts[0]) : code);
}

std::u32string letters_of(std::string_view text) {
  std::u32string letters = base::code_points(text);
  std::erase_if(letters, parts_words);
  return letters;
}

/// "OpenAI" as "Open A I", and "MP3" as "M P 3".
std::string with_parts_apart(std::string_view term) {
  std::u32string apart;
  for (const char32_t code : base::code_points(term)) {
    if (!apart.empty() && (is_capital(code) || is_digit(code) != is_digit(apart.back())))
      apart += U' ';
    apart += code;
  }
  return text::to_utf8(apart);
}

}  // namespace

Spelling::Spelling(std::string_view text) {
  while (!text.empty()) {
    const auto [bytes, code] = base::take_character(text);
    if (!code) {
      key += bytes;
    } else if (!parts_words(*code)) {
      key += text::to_utf8(std::u32string(1, folded(*code)));
    } else if (key.size() > (breaks.empty() ? 0 : breaks.back())) {
      breaks.push_back(key.size());
    }
  }
}

Keyword::Keyword(std::string term)
    : text(std::move(term)), spelling(with_parts_apart(text)), sounds(sounds_of(spelling.key)) {}

bool Keyword::begins_with(const Spelling& heard) const {
  return spelling.key.starts_with(heard.key) &&
         std::ranges::includes(spelling.breaks, heard.breaks);
}

bool Keyword::is_written_as(std::string_view heard) const {
  const Spelling other(heard);
  if (other.key.size() != spelling.key.size() || !begins_with(other)) return false;
  const std::u32string own = letters_of(text);
  const std::u32string letters = letters_of(heard);
  if (own.size() > longest_short_term) return true;
  if (std::ranges::all_of(own, is_capital)) return std::ranges::all_of(letters, is_capital);
  if (is_capital(own.front())) return is_capital(letters.front());
  // Here an accent is all that tells one word from another, as in "si" and "sí".
  return std::ranges::equal(own, letters, {}, in_lower_case, in_lower_case);
}

KeywordTree::KeywordTree(std::vector<std::string> terms) {
  keywords_.reserve(terms.size());
  for (std::string& term : terms) keywords_.emplace_back(std::move(term));
  std::ranges::sort(keywords_, {}, [](const Keyword& keyword) {
    return std::tie(keyword.spelling.key, keyword.text);
  });
  const auto repeats = std::ranges::unique(keywords_, {}, &Keyword::text);
  keywords_.erase(repeats.begin(), repeats.end());
}

std::span<const Keyword> KeywordTree::under(std::string_view prefix) const {
  return std::ranges::equal_range(keywords_, prefix, {}, [&](const Keyword& keyword) {
    return std::string_view(keyword.spelling.key).substr(0, prefix.size());
  });
}

const Keyword* KeywordTree::find(std::string_view heard) const {
  const std::string key = Spelling(heard).key;
  const Keyword* found = nullptr;
  for (const Keyword& keyword : under(key)) {
    if (keyword.spelling.key != key) break;
    if (!keyword.is_written_as(heard)) continue;
    if (letters_of(keyword.text) == letters_of(heard)) return &keyword;
    if (found == nullptr) found = &keyword;
  }
  return found;
}

}  // namespace troupe::speech
