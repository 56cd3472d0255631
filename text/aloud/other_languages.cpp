#include "text/aloud/other_languages.hpp"

#include <algorithm>

#include "base/ascii.hpp"
#include "text/aloud/units.hpp"
#include "text/normal_forms.hpp"
#include "text/pattern.hpp"

namespace troupe::text {
namespace {

using Groups = Pattern::Groups;

const std::string local_number =
    R"((?<![\d.,])(?:\d{1,3}(?: \d{3}){1,4}|\d{1,15})(?:[.,]\d{1,9}){0,5}(?!\d))";

std::string with_local_dates(std::string_view sentence, const Region& region) {
  static const Pattern dates(
      R"((?<![\w./-])(?:(\d\d?)([./])(\d\d?)\2([12]\d{3})|([12]\d{3})-(\d\d)-(\d\d))(?![./-]?\w))");
  return dates.replace(sentence, [&](const Groups& found) {
    const auto part = [&](int group) { return base::number_in<int>(found[group]).value_or(0); };
    const bool is_month_first = found[2] == "/" && region.puts_month_first() && part(1) <= 12;
    const int month = part(is_month_first ? 1 : 3);
    const int day = part(is_month_first ? 3 : 1);
    const auto date = found[1].empty() ? region.long_date(part(5), part(6), part(7))
                                       : region.long_date(part(4), month, day);
    return date.value_or(std::string(found[0]));
  });
}

std::string spaced_digits(std::string_view number) {
  std::string spaced;
  for (const char digit : number) {
    if (digit == '+' || (digit >= '0' && digit <= '9')) spaced.append({digit, ' '});
  }
  return std::string(base::trimmed(spaced));
}

}  // namespace

std::string with_local_names(std::string_view sentence, const Region& region) {
  static const Pattern numerals(R"([\x{2160}-\x{217F}]+)");
  static const Pattern phones(
      R"((?<![\w.,+-])(?:\+\d(?:[ ()-]{0,2}\d){7,14}|\d{10,}+(?<!000))(?![.,]?\d))");
  // An apostrophe follows the "l" of "l'an", and a full stop or hyphen that of an abbreviation.
  static const Pattern measures("(?<![A-Za-z])(" + local_number + ")( ?)(" +
                                std::string(unit_pattern) + R"()(?!['-]|(?<=[ \d]\p{L})\. ?\S))");
  static const Pattern prices("(?|([€£]) ?(" + local_number +
                              ")(?! ?\\p{Lu}|\\p{L})|(?=[\\d.,]+ ?([€£]))(" + local_number +
                              ") ?[€£])");
  static const Pattern negatives(R"((?<![^\s(])[-−]()" + local_number +
                                 R"()(?![\w.,]\d|[A-Za-z]))");

  std::string text =
      numerals.replace(sentence, [](const Groups& found) { return in_ordinary_letters(found[0]); });
  text = with_local_dates(text, region);
  text = phones.replace(text, [](const Groups& found) { return spaced_digits(found[0]); });
  text = measures.replace(text, [&](const Groups& found) {
    // A lone letter is as often an ending or a word: "80s", "14h30", Polish "3 W", Czech "2 s".
    const bool is_unit =
        found[3].size() > 1 || found[3] == "%" ||
        (!found[2].empty() && (found[3] == "m" || found[3] == "g" || found[3] == "l"));
    const auto words = is_unit ? with_unit(found[1], found[3], region) : std::nullopt;
    return words.value_or(std::string(found[0]));
  });
  text = prices.replace(text, [&](const Groups& found) {
    return region.measure(found[2], found[1] == "€" ? "currency/EUR" : "currency/GBP")
        .value_or(std::string(found[0]));
  });
  // eSpeak NG drops the sign in some languages.
  return negatives.replace(text, [&](const Groups& found) {
    const auto value = region.value_of(found[1]);
    return (value > 0.0 ? region.words_for(-*value) : std::nullopt).value_or(std::string(found[0]));
  });
}

std::string with_local_numbers(std::string_view sentence, const Region& region) {
  static const Pattern numbers(local_number);
  static const Pattern parts(R"(0|\d{1,15})");
  const auto spelt = [&](const Groups& found) {
    const auto value = region.value_of(found[0]);
    const bool has_leading_zero = found[0].starts_with('0') && value >= 1.0;
    return (value && !has_leading_zero ? region.words_for(*value) : std::nullopt)
        .value_or(std::string(found[0]));
  };
  // What is left is no one number, such as a version.
  return parts.replace(numbers.replace(sentence, spelt),
                       [&](const Groups& found) { return ' ' + spelt(found) + ' '; });
}

}  // namespace troupe::text
