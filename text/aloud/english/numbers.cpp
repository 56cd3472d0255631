#include "text/aloud/english/rules.hpp"
#include "text/aloud/english/spelling.hpp"

namespace troupe::text::english {
namespace {

std::string plural_of_number(std::string words) {
  if (words.ends_with('y')) return words.replace(words.size() - 1, 1, "ies");
  return words + (words.ends_with('x') ? "es" : "s");
}

/// Whether four digits are said in pairs. That also suits most that name something, as a room does.
bool is_year(std::int64_t number, const Surroundings& place) {
  static const Pattern era(R"(^ (?:AD|BCE?|CE|A\.D|B\.C)\b)");
  static const Pattern time_word(
      R"(\b(?i:in|since|until|till|year|circa|before|after|during|mid|early|late|copyright|AD)"
      R"(|born|died)[ -]+$)");
  static const Pattern determiner(R"(\b(?i:the|his|her|its|their|our) $)");
  static const Pattern counted("^[ -]" + plural_noun);
  static const Pattern letter_before(R"(\p{L}$)");
  static const Pattern letter_after(R"(^\p{L})");
  if (place.follows(letter_before) || place.precedes(letter_after)) return true;
  if (number < 1000 || number > 2099) return false;
  if (place.precedes(era)) return true;
  const bool is_dated = place.follows(time_word);
  if (place.precedes(counted))
    return number >= 1700 && number <= 2040 && (is_dated || place.follows(determiner));
  return is_dated || (number >= 1500 && number <= 2040);
}

/// Whether digits with no commas are read one by one.
bool is_code(std::string_view digits, const Surroundings& place) {
  static const Pattern counted("^ " + plural_noun);
  static const Pattern label(
      R"((?:\p{L}|\p{Lu}-|\b(?i:number|id|code|port|bug|issue|order|flight):? +)$)");
  if (digits.size() < 5 || digits.ends_with("000") || place.precedes(counted)) return false;
  return digits.size() >= 8 || place.follows(label);
}

std::string number_in_words(std::string_view digits, const Surroundings& place,
                            const Region& region) {
  if (digits.find_first_of(".,") != std::string_view::npos) return amount_in_words(digits, region);
  if (digits.size() == 4 && digits[0] != '0' && is_year(number_of(digits), place))
    return region.year(number_of(digits));
  return is_code(digits, place) ? digit_by_digit(digits, region) : amount_in_words(digits, region);
}

/// `ending` is empty, or that of an ordinal, a plural or a possessive.
std::string with_ending(std::string_view digits, std::string_view ending, const Surroundings& place,
                        const Region& region) {
  const bool is_whole = digits.find('.') == std::string_view::npos && digits.size() <= 15;
  std::string said = number_in_words(digits, place, region);
  if (ending.empty()) return said;
  if (!ending.ends_with('s'))
    return is_whole ? region.ordinal(number_of(digits)) : joined({said, ending});
  if (ending == "'s" && !(is_whole && digits.ends_with('0'))) return said.append(ending);
  return plural_of_number(said == "one hundred" || said == "one thousand" ? said.substr(4) : said);
}

}  // namespace

std::string with_numbers(std::string_view text, const Region& region) {
  static const Pattern slashes(R"((?<![\w/])(24)/(7)\b|\b(9)/(11)\b|\b(50)/(50)\b|\b(20)/(20)\b)");
  static const Pattern numbers(
      R"((\p{L})?(?:(?<![\p{L}\p{N}])'(?=\d\d(?:s\b|\b(?!'))))?((?:(?<![\p{L}\p{N}.)\]])|(?=\d)))" +
      amount + R"()(?:((?:st|nd|rd|th|ST|ND|RD|TH)(?!\p{L})|'?s(?![\p{L}\d]))|(?=(\p{L})))?)");
  static const Pattern dashes(R"((?<=\d{3})-(?=\d)|(?<=\d)-(?=\d{3}))");
  static const Pattern letter_a(word_start + "[Aa]$");
  const std::string words =
      slashes.substitute(dashes.substitute(text, " dash "), "$1$3$5$7 $2$4$6$8");
  return numbers.replace(words, [&](const Groups& found) {
    const Surroundings place(words, found[2]);
    const std::string said = with_ending(found[2], found[3], place, region);
    const char* after_comma = place.before.ends_with(',') ? " " : "";  // As in "1,2,3".
    // eSpeak NG takes a lone "A" for the article, but not before a hyphen.
    const char* joint = place.follows(letter_a) ? "-" : " ";
    return std::string(found[1]) + (found[1].empty() ? after_comma : joint) + said +
           (found[4].empty() ? "" : " ");
  });
}

}  // namespace troupe::text::english
