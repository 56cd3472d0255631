#include "text/aloud/spoken_english.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "text/pattern.hpp"

namespace troupe::text {
namespace {

using Groups = Pattern::Groups;

constexpr std::array<std::string_view, 12> months{"January",   "February", "March",    "April",
                                                  "May",       "June",     "July",     "August",
                                                  "September", "October",  "November", "December"};

int number_of(std::string_view digits) {
  int number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

/// The parts that are not empty, with spaces between them.
std::string words(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) {
    if (!part.empty()) text.append(text.empty() ? "" : " ").append(part);
  }
  return text;
}

/// The last two digits of a time or a year.
std::string pair_of_digits(int number) {
  return words({number < 10 ? "oh" : "", std::to_string(number)});
}

std::string year_of(std::string_view digits) {
  const int year = number_of(digits);
  if (year < 1000 || year % 1000 < 10) return std::string(digits);
  return words(
      {std::to_string(year / 100), year % 100 == 0 ? "hundred" : pair_of_digits(year % 100)});
}

std::string ordinal(int day) {
  constexpr std::array endings{"th", "st", "nd", "rd"};
  return std::to_string(day) + endings.at(day / 10 != 1 && day % 10 < 4 ? day % 10 : 0);
}

std::string price(const Groups& found) {
  struct Currency {
    std::string_view sign, one, many, one_part, parts;
  };
  constexpr std::array<Currency, 4> currencies{{{"$", "dollar", "dollars", "cent", "cents"},
                                                {"£", "pound", "pounds", "penny", "pence"},
                                                {"€", "euro", "euros", "cent", "cents"},
                                                {"¥", "yen", "yen", "sen", "sen"}}};
  const Currency& currency = *std::ranges::find(currencies, found[1], &Currency::sign);
  const std::string_view whole = found[2];
  const std::string_view decimals = found[3];
  std::string_view size = found[4];
  if (!found[5].empty()) {
    constexpr std::array sizes{"thousand", "million", "billion"};
    size = sizes.at(std::string_view("kKmMbB").find(found[5].front()) / 2);
  }
  if (!size.empty() || decimals.size() > 3)
    return words({std::string(whole).append(decimals), size, currency.many});

  const int parts =
      decimals.empty() ? 0 : number_of(decimals.substr(1)) * (decimals.size() == 2 ? 10 : 1);
  const std::string large = words({whole, whole == "1" ? currency.one : currency.many});
  const std::string small =
      words({std::to_string(parts), parts == 1 ? currency.one_part : currency.parts});
  if (parts == 0) return words({large});
  return whole == "0" ? small : words({large, "and", small});
}

std::string time_of_day(const Groups& found) {
  const int hour = number_of(found[1]);
  const int minute = number_of(found[2]);
  const int second = number_of(found[3]);
  std::string_view half;
  if (!found[4].empty()) half = found[4] == "a" || found[4] == "A" ? "A.M" : "P.M";
  std::string minutes = minute > 0 ? pair_of_digits(minute) : "";
  if (minute == 0 && half.empty()) minutes = hour >= 1 && hour <= 12 ? "o'clock" : "hundred";
  const std::string seconds =
      second > 0 ? words({"and", std::to_string(second), second == 1 ? "second" : "seconds"}) : "";
  return words({std::to_string(hour), minutes, seconds, half});
}

/// `found` itself if that is no date.
std::string date(std::string_view found, int month, int day, std::string_view year,
                 DateOrder order) {
  if (month < 1 || month > 12 || day < 1 || day > 31) return std::string(found);
  std::string text = order == DateOrder::month_first
                         ? words({months.at(month - 1), ordinal(day)})
                         : words({"the", ordinal(day), "of", months.at(month - 1)});
  return year.empty() ? text : text.append(", ").append(year_of(year));
}

int month_of(std::string_view name) {
  const auto begins_so = [&](std::string_view month) { return month.starts_with(name); };
  return static_cast<int>(std::ranges::find_if(months, begins_so) - months.begin()) + 1;
}

std::string with_dates(std::string text, DateOrder order) {
  // Any word of this form is tried, and `month_of` decides.
  static const std::string month = R"(([JFMASOND][a-z]{2,8})\b)";
  static const Pattern iso(R"(\b(\d{4})-(\d\d)-(\d\d)\b)");
  static const Pattern slashed(R"((?<![\w/])(\d\d?)/(\d\d?)/(\d{4}|\d\d)(?![\w/]))");
  static const Pattern day_first(R"((?:\b[Tt]he )?(?<![\w.,:])(\d\d?)(?:st|nd|rd|th)? (?:of )?)" +
                                 month + R"((?:\.?,? (\d{4})\b|(?!\.? \d)))");
  static const Pattern month_first(
      R"(\b)" + month + R"(\.? (\d\d?)(?:st|nd|rd|th)?\b(?![:.,]?\d| [AP]\.M)(?:,? (\d{4})\b)?)");
  static const Pattern year(
      R"(\b((?i:in|since|until|from|of|year|before|after|(?:mid|early|late))[ -]|)" + month +
      R"( )(1[1-9]\d\d|20\d\d)\b(?![.,]\d| [a-z]+[^s\W]s\b))");

  text = day_first.replace(text, [](const Groups& found) {
    return date(found[0], month_of(found[2]), number_of(found[1]), found[3], DateOrder::day_first);
  });
  text = month_first.replace(text, [](const Groups& found) {
    return date(found[0], month_of(found[1]), number_of(found[2]), found[3],
                DateOrder::month_first);
  });
  text = iso.replace(text, [&](const Groups& found) {
    return date(found[0], number_of(found[2]), number_of(found[3]), found[1], order);
  });
  text = slashed.replace(text, [&](const Groups& found) {
    int first = number_of(found[1]);
    int second = number_of(found[2]);
    if (first > 12 || (order == DateOrder::day_first && second <= 12)) std::swap(first, second);
    return date(found[0], first, second, found[3], order);
  });
  return year.replace(text, [](const Groups& found) {
    if (!found[2].empty() && month_of(found[2]) > 12) return std::string(found[0]);
    return std::string(found[1]) + year_of(found[3]);
  });
}

}  // namespace

std::string spoken_english(std::string_view sentence, DateOrder order) {
  static const Pattern prices(R"(([$£€¥]) ?(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?)"
                              R"((?: (thousand|[mb]illion|trillion)\b|([kKmMbB]|bn)\b)?)");
  static const Pattern times(
      R"((?<![\w:.])(2[0-3]|[01]?\d)(?=:[0-5]\d(?!\d)| ?[AaPp]\.?[Mm]\b))"
      R"((?::(\d\d))?(?::([0-5]\d))?(?: ?([AaPp])\.?[Mm]\b(?:\.(?=[,;]| \p{Ll}))?)?)");
  // Three digits and then four are a telephone number.
  static const Pattern ranges(R"((?<![\w.,:-])(?!\d{3}-\d{4})(\d{1,4})[–-](\d{1,4})(?![\w:-]))");
  static const Pattern price_ranges(R"(([$£€¥])(\d[\d,.]*+)[–-]\1?(?=\d))");

  std::string text = price_ranges.replace(
      sentence, [](const Groups& found) { return words({found[2], "to", found[1]}); });
  text = ranges.replace(text, [](const Groups& found) {
    const bool are_years = found[1].size() == 4 && number_of(found[2]) < 2100;
    return are_years ? words({year_of(found[1]), "to", year_of(found[2])})
                     : words({found[1], "to", found[2]});
  });
  text = prices.replace(text, price);
  return times.replace(with_dates(text, order), time_of_day);
}

}  // namespace troupe::text
