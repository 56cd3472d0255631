#include <algorithm>
#include <array>

#include "text/aloud/english/rules.hpp"
#include "text/aloud/english/spelling.hpp"

namespace troupe::text::english {
namespace {

constexpr std::array<std::string_view, 12> months{"January",   "February", "March",    "April",
                                                  "May",       "June",     "July",     "August",
                                                  "September", "October",  "November", "December"};
constexpr std::array<std::string_view, 7> weekdays{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                   "Friday", "Saturday", "Sunday"};

const std::string month_name =
    R"(\b(Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?)"
    R"(|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?))" +
    word_end;
const std::string day_number = R"((3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?)" + word_end;

/// From 1, for a name or its first letters.
template <std::size_t count>
std::int64_t place_in(const std::array<std::string_view, count>& names, std::string_view start) {
  const auto begins_so = [&](std::string_view name) { return name.starts_with(start); };
  return std::ranges::find_if(names, begins_so) - names.begin() + 1;
}

struct Date {
  std::int64_t month;
  std::int64_t day;
  std::string_view year;
  bool is_month_first;
  std::int64_t last_day = 0;  ///< Of a range.
};

/// `written` itself if that is no date.
std::string date_in_words(std::string_view written, const Date& date, const Region& region) {
  if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > 31)
    return std::string(written);
  const std::string_view month = months.at(date.month - 1);
  const std::string_view the = written.starts_with('T') ? "The" : "the";
  std::string days = joined({date.is_month_first ? "" : the, region.ordinal(date.day)});
  if (date.last_day > 0)
    days = joined({days, date.is_month_first ? "to" : "to the", region.ordinal(date.last_day)});
  std::string words = date.is_month_first ? joined({month, days}) : joined({days, "of", month});
  if (date.year.empty()) return words;
  const std::int64_t year = number_of(date.year);
  return words + ", " + (date.year.size() == 2 ? pair_of_digits(year, region) : region.year(year));
}

std::string with_weekdays(std::string_view text) {
  static const std::string weekday = "(Mon|Tues?|Wed|Thu(?:rs?)?|Fri|Sat|Sun)";
  static const Pattern span("\\b" + weekday + "\\.? ?[-–] ?" + weekday + "\\b");
  static const Pattern before_date("\\b" + weekday +
                                   R"((?:\.(?=,? ))?(?=,? (?:\d\d?(?:st|nd|rd|th)? )?)" +
                                   month_name + R"(|,? \d+[/-]\d))");
  const auto name_of = [](std::string_view start) {
    return weekdays.at(place_in(weekdays, start) - 1);
  };
  const std::string spans = span.replace(text, [&](const Groups& found) {
    return joined({name_of(found[1]), "to", name_of(found[2])});
  });
  return before_date.replace(spans,
                             [&](const Groups& found) { return std::string(name_of(found[1])); });
}

std::string with_named_months(std::string_view text, const Region& region) {
  static const std::string year = R"((?:\.?,? ([12]\d{3})\b(?![.,:]\d))?)";
  static const Pattern day_first(R"((?:\b[Tt]he )?)" + number_start + "(?<![-/])" + day_number +
                                 "(?:[-–]" + day_number + ")? (?:of )?" + month_name +
                                 R"((?!\.? \d\d?\b(?!:)))" + year);
  static const Pattern month_first(month_name + "\\.? " + day_number + "(?:[-–]" + day_number +
                                   ")?" + R"((?![:.,]?\d|%| ?[ap]\.?m\b))" + year);
  static const Pattern hyphened(number_start + day_number + "-" + month_name +
                                R"(-(\d{4}|\d\d)\b)");
  static const Pattern month_and_year(month_name + R"(\.?(,?) (1\d{3}|20\d\d)\b(?![.,]\d))");

  static const Pattern spans(R"((?<=\d) ?–(?= ?)" + month_name + R"()|(?<=\d{4}) ?-(?= ?)" +
                             month_name + ")");
  std::string words = day_first.replace(spans.substitute(text, " to "), [&](const Groups& found) {
    const Date date{place_in(months, found[3]), number_of(found[1]), found[4], false,
                    number_of(found[2])};
    return date_in_words(found[0], date, region);
  });
  words = month_first.replace(words, [&](const Groups& found) {
    const Date date{place_in(months, found[1]), number_of(found[2]), found[4], true,
                    number_of(found[3])};
    return date_in_words(found[0], date, region);
  });
  words = hyphened.replace(words, [&](const Groups& found) {
    return date_in_words(
        found[0], {place_in(months, found[2]), number_of(found[1]), found[3], false}, region);
  });
  return month_and_year.replace(words, [&](const Groups& found) {
    return joined({std::string(months.at(place_in(months, found[1]) - 1)).append(found[2]),
                   region.year(number_of(found[3]))});
  });
}

std::string with_numbered_months(std::string_view text, const Region& region) {
  static const std::string start = R"((?<![\w/.-]|[Vv]ersion ))";
  static const Pattern year_first(
      start + R"(([12]\d{3})([-/])(\d\d?)\2(\d\d?)(?:(T)(?=\d\d:)|(?![/.-]?\w)))");
  static const Pattern year_last(
      start + R"((\d\d?)(?|(/)(\d\d?)/(\d{4}|\d\d)|([.-])(\d\d?)\2((?:19|20)\d\d))(?![/.-]?\w))");
  // Without its year, only the word before tells a date from a fraction.
  static const Pattern no_year(
      R"((?i:(?<=\bon |\bdue |\buntil |\bsince |day |day, ))(\d\d?)(/)(\d\d?)())"
      R"((?![/.-]?\w| (?:of|)" +
      std::string(measure_noun) + "|" + common_unit + R"()\b))");
  const bool is_month_first = region.puts_month_first();
  const auto day_and_month = [&](const Groups& found) {
    Date date{number_of(found[1]), number_of(found[3]), found[4], is_month_first};
    // Those who write dots put the day first, wherever they live.
    if (date.month > 12 || ((!is_month_first || found[2] == ".") && date.day <= 12))
      std::swap(date.month, date.day);
    return found[0] == "24/7" ? "24/7" : date_in_words(found[0], date, region);
  };
  const std::string words = year_first.replace(text, [&](const Groups& found) {
    const Date date{number_of(found[3]), number_of(found[4]), found[1], is_month_first};
    return date_in_words(found[0], date, region) + (found[5].empty() ? "" : " at ");
  });
  return no_year.replace(year_last.replace(words, day_and_month), day_and_month);
}

}  // namespace

std::string with_dates(std::string_view text, const Region& region) {
  return with_numbered_months(with_named_months(with_weekdays(text), region), region);
}

std::string with_times(std::string_view text, const Region& region) {
  static const std::string half = R"( ?[AaPp]\.?[Mm]\b)";
  static const Pattern spans(R"((:\d\d|\d)" + half + R"(\.?+) ?[-–] ?(?=\d\d?(?::\d\d|)" + half +
                             "))|" + number_start + R"((\d\d?)[-–](?=\d\d?(?::\d\d|)" + half +
                             "))");
  static const Pattern times(
      number_start + R"((?<!:)(2[0-3]|24(?=:00)|[01]?\d))" + R"((?:(?::|\.(?=\d\d)" + half +
      R"())([0-5]\d)(?::([0-5]\d))?(?![.:]?\d)|(?=)" + half + "))" +
      R"((?: ?([AaPp])\.?[Mm]\b(?:\.(?=[,;:]| [\p{Ll}\d]| \p{Lu}\p{Lu}))?)?(Z\b)?)");
  return times.replace(spans.substitute(text, "$1$2 to "), [&](const Groups& found) {
    const std::int64_t hour = number_of(found[1]);
    const std::int64_t minute = number_of(found[2]);
    const std::int64_t second = number_of(found[3]);
    std::string_view half_of_day;
    if (!found[4].empty()) half_of_day = found[4] == "a" || found[4] == "A" ? "A.M" : "P.M";
    std::string minutes = minute > 0 ? pair_of_digits(minute, region) : "";
    if (minute == 0 && half_of_day.empty())
      minutes = hour >= 1 && hour <= 12 ? "o'clock" : "hundred";
    const std::string seconds =
        second > 0 ? joined({"and", region.cardinal(second), second == 1 ? "second" : "seconds"})
                   : "";
    return joined(
        {region.cardinal(hour), minutes, seconds, half_of_day, found[5].empty() ? "" : "UTC"});
  });
}

}  // namespace troupe::text::english
