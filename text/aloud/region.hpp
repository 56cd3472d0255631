#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace troupe::text {

/// What ICU knows of a language as one region speaks it. Any thread may use it. For a language that
/// ICU lacks, the functions that may give nothing do so, and never fall back on another language.
class Region {
 public:
  /// For a tag such as "en-US", "en_GB" or "de". Each is made once, and lasts as the process does.
  static const Region& of(std::string_view tag);

  bool is_english() const { return is_english_; }
  /// Whether 3/4/2021 is in March.
  bool puts_month_first() const { return puts_month_first_; }

  // These give digits if ICU cannot spell the language's numbers.
  std::string cardinal(std::int64_t number) const { return spelt(number, cardinal_rules_); }
  /// For English only, as is the next.
  std::string ordinal(std::int64_t number) const { return spelt(number, ordinal_rules_); }
  std::string year(std::int64_t number) const { return spelt(number, "%spellout-numbering-year"); }

  /// Of a number with the region's own marks, such as "-1.234,5" in German.
  std::optional<double> value_of(std::string_view number) const;
  std::optional<std::string> words_for(double number) const;
  /// `number` with the name of a unit, in the form that it needs: "1.5 kilometers per hour". `unit`
  /// is as in ICU's number skeletons: "unit/kilometer-per-hour" or "currency/EUR".
  std::optional<std::string> measure(std::string_view number, std::string_view unit) const;
  /// With the month's name, such as "3. April 2021".
  std::optional<std::string> long_date(int year, int month, int day) const;

 private:
  struct Formats;

  explicit Region(std::string_view tag);
  std::string spelt(std::int64_t number, const char* rules) const;

  std::shared_ptr<Formats> formats_;  // Null for a language that ICU lacks.
  bool is_english_ = false;
  bool puts_month_first_ = false;
  const char* cardinal_rules_ = "%spellout-numbering";
  const char* ordinal_rules_ = "%spellout-ordinal";
};

}  // namespace troupe::text
