#include "text/aloud/english/spelling.hpp"

#include <algorithm>

#include "base/ascii.hpp"
#include "base/utf8.hpp"

namespace troupe::text::english {
namespace {

/// Nobody says "quintillion".
constexpr std::ptrdiff_t most_digits_in_amount = 15;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

Surroundings::Surroundings(std::string_view text, std::string_view part)
    : before(text.substr(0, part.data() - text.data())),
      after(text.substr(before.size() + part.size())) {
  constexpr std::size_t reach = 64;
  if (before.size() > reach) before.remove_prefix(before.size() - reach);
  while (!before.empty() && base::is_continuation_byte(before.front())) before.remove_prefix(1);
}

bool Surroundings::is_adjective() const {
  static const Pattern article(R"((?<![^\s("“])(?:[Aa]n?|[Ee]ach|[Ee]very|[Tt]his) $)");
  static const Pattern noun(
      R"(^[ -](?!(?:and|or|but|of|to|in|on|at|by|for|from|with|per|is|was|are|were|that|if|as)\b))"
      R"([\p{L}\p{Co}])");
  return follows(article) && precedes(noun);
}

std::string Surroundings::set_apart(std::string_view words) const {
  static const Pattern word_before(R"([\p{L}\p{N}]$)");
  static const Pattern word_after(R"(^[\p{L}\p{N}])");
  return std::string(follows(word_before) ? " " : "")
      .append(words)
      .append(precedes(word_after) ? " " : "");
}

std::int64_t number_of(std::string_view digits) {
  std::string plain(digits);
  std::erase(plain, ',');
  return base::number_in<std::int64_t>(plain).value_or(0);
}

std::string joined(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) {
    if (!part.empty()) text.append(text.empty() ? "" : " ").append(part);
  }
  return text;
}

std::string digit_by_digit(std::string_view digits, const Region& region) {
  std::string words;
  for (const char digit : digits) {
    if (is_digit(digit))
      words.append(words.empty() ? "" : " ").append(region.cardinal(digit - '0'));
  }
  return words;
}

std::string pair_of_digits(std::int64_t number, const Region& region) {
  return joined({number < 10 ? "oh" : "", region.cardinal(number)});
}

std::string amount_in_words(std::string_view number, const Region& region) {
  const std::string_view whole = base::take_until(number, '.');
  const bool is_code = whole.empty() || whole.starts_with('0') ||
                       std::ranges::count_if(whole, is_digit) > most_digits_in_amount;
  return joined({is_code ? digit_by_digit(whole, region) : region.cardinal(number_of(whole)),
                 number.empty() ? "" : "point", digit_by_digit(number, region)});
}

}  // namespace troupe::text::english
