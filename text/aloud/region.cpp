#include "text/aloud/region.hpp"

#include <unicode/numberformatter.h>
#include <unicode/rbnf.h>
#include <unicode/smpdtfmt.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <mutex>
#include <span>

#include "text/aloud/characters.hpp"
#include "text/pattern.hpp"

namespace troupe::text {
namespace {

/// ICU's texts have soft hyphens and spaces of several widths.
std::string plain_utf8(const icu::UnicodeString& text) {
  std::string bytes;
  return plain_characters(text.toUTF8String(bytes));
}

bool has_language(std::span<const icu::Locale> locales, std::string_view language) {
  return std::ranges::any_of(
      locales, [&](const icu::Locale& locale) { return locale.getLanguage() == language; });
}

}  // namespace

struct Region::Formats {
  icu::Locale locale;
  std::mutex mutex;  // ICU's formats are not safe to share.
  std::unique_ptr<icu::NumberFormat> digits;
  std::unique_ptr<icu::RuleBasedNumberFormat> words;  // Null if ICU cannot spell the language.
};

const Region& Region::of(std::string_view tag) {
  static std::mutex mutex;
  static std::map<std::string, Region, std::less<>> regions;
  const std::scoped_lock lock(mutex);
  const auto found = regions.find(tag);
  return (found != regions.end() ? found : regions.emplace(tag, Region(tag)).first)->second;
}

Region::Region(std::string_view tag) {
  const icu::Locale named = icu::Locale::createCanonical(std::string(tag).c_str());
  const std::string_view language = named.getLanguage();
  std::int32_t count = 0;
  const icu::Locale* known = icu::Locale::getAvailableLocales(count);
  if (!has_language({known, static_cast<std::size_t>(count)}, language)) return;

  auto formats = std::make_shared<Formats>();
  const icu::Locale& locale = formats->locale = icu::Locale(
      named.getLanguage(), named.getCountry(), nullptr, "calendar=gregorian;numbers=latn");
  UErrorCode status = U_ZERO_ERROR;
  formats->digits.reset(icu::NumberFormat::createInstance(locale, status));
  formats->words =
      std::make_unique<icu::RuleBasedNumberFormat>(icu::URBNF_SPELLOUT, locale, status);
  if (U_FAILURE(status) != 0) return;
  // Without rules for a language, ICU takes those of English or of the process's own locale.
  const icu::Locale source = formats->words->getLocale(ULOC_VALID_LOCALE, status);
  if (source.getLanguage() != language) formats->words.reset();

  is_english_ = language == "en";
  const std::string_view country = named.getCountry();
  puts_month_first_ = is_english_ && (country.empty() || country == "US");
  if (is_english_ && !puts_month_first_) {
    cardinal_rules_ = "%spellout-numbering-verbose";  // "One hundred and five".
    ordinal_rules_ = "%spellout-ordinal-verbose";
  }
  if (!puts_month_first_) {
    const std::unique_ptr<icu::DateFormat> dates(
        icu::DateFormat::createDateInstance(icu::DateFormat::kShort, locale));
    if (const auto* simple = dynamic_cast<const icu::SimpleDateFormat*>(dates.get())) {
      icu::UnicodeString pattern;
      simple->toPattern(pattern);
      puts_month_first_ = pattern.indexOf(u'M') < pattern.indexOf(u'd');
    }
  }
  formats_ = std::move(formats);
}

std::string Region::spelt(std::int64_t number, const char* rules) const {
  if (!formats_ || !formats_->words) return std::to_string(number);
  icu::UnicodeString words;
  icu::FieldPosition unused;
  UErrorCode status = U_ZERO_ERROR;
  const std::scoped_lock lock(formats_->mutex);
  formats_->words->format(number, rules, words, unused, status);
  if (U_FAILURE(status) != 0) return std::to_string(number);
  return plain_utf8(words.findAndReplace(u",", u"").findAndReplace(u"oh-", u"oh "));
}

std::optional<double> Region::value_of(std::string_view number) const {
  if (!formats_) return std::nullopt;
  const auto text = icu::UnicodeString::fromUTF8(number);
  icu::Formattable value;
  icu::ParsePosition end;
  const std::scoped_lock lock(formats_->mutex);
  formats_->digits->parse(text, value, end);
  UErrorCode status = U_ZERO_ERROR;
  return end.getIndex() == text.length() ? std::optional(value.getDouble(status)) : std::nullopt;
}

std::optional<std::string> Region::words_for(double number) const {
  if (!formats_ || !formats_->words) return std::nullopt;
  icu::UnicodeString words;
  const std::scoped_lock lock(formats_->mutex);
  return plain_utf8(formats_->words->format(number, words));
}

std::optional<std::string> Region::measure(std::string_view number, std::string_view unit) const {
  static const Pattern digits(R"(\d+(?:[.,]\d+)?)");
  if (!formats_) return std::nullopt;
  // What is no single number, such as a range, takes the plural.
  const double value = value_of(number).value_or(100);
  UErrorCode status = U_ZERO_ERROR;
  // In English, 1.0 is plural.
  const bool has_decimals =
      std::abs(value) == 1 && number.find_first_of(".,") != std::string_view::npos;
  const auto skeleton = icu::UnicodeString::fromUTF8(unit) + u" unit-width-full-name group-off " +
                        (has_decimals ? u".0" : u".###");
  const icu::UnicodeString text = icu::number::NumberFormatter::forSkeleton(skeleton, status)
                                      .locale(formats_->locale)
                                      .formatDouble(std::abs(value), status)
                                      .toString(status);
  if (U_FAILURE(status) != 0) return std::nullopt;
  std::string words = plain_utf8(text);
  const Pattern::Groups found = digits.find(words);
  if (found.empty()) return words;  // As Arabic has one word for "two meters".
  return words.replace(found[0].data() - words.data(), found[0].size(), number);
}

std::optional<std::string> Region::long_date(int year, int month, int day) const {
  // Such as the "г." for "year" in Russian, which would be spelt.
  static const Pattern closing_initial(R"( ?(?<=[\d ])\p{L}\.$)");
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!formats_ || !date.ok()) return std::nullopt;
  const std::unique_ptr<icu::DateFormat> format(
      icu::DateFormat::createDateInstance(icu::DateFormat::kLong, formats_->locale));
  if (!format) return std::nullopt;
  format->setTimeZone(*icu::TimeZone::getGMT());
  const std::chrono::duration<UDate, std::milli> time =
      std::chrono::sys_days(date).time_since_epoch();
  icu::UnicodeString text;
  return closing_initial.substitute(plain_utf8(format->format(time.count(), text)), "");
}

}  // namespace troupe::text
