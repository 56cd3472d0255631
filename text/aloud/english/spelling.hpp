#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "text/aloud/region.hpp"
#include "text/pattern.hpp"

// What the English rules share.
namespace troupe::text::english {

using Groups = Pattern::Groups;

// Parts of regular expressions, with no groups.

/// Such as "1,200.50" or ".5".
inline const std::string amount = R"((?:(?:\d{1,3}(?:,\d\d\d)++(?!\d)|\d++)(?:\.\d++)?+|\.\d++))";
/// It is not within a word or a longer number.
inline const std::string number_start = R"((?<![\p{L}\p{N}_.])(?<!\d[,:]))";
inline const std::string word_start = R"((?<![\p{L}\p{N}_]))";
inline const std::string word_end = R"((?![\p{L}\p{N}_]))";
/// A word that a number before it probably counts.
inline const std::string plural_noun =
    R"((?:(?!(?:has|was|does|its|his|this|thus|plus|unless|always|perhaps|towards|says|means)\b))"
    R"([a-z]{2,}[a-rtv-z]s|people|men|women|children|feet)\b)";

/// What stands round a part of a text.
struct Surroundings {
  /// `part` lies within `text`.
  Surroundings(std::string_view text, std::string_view part);

  /// For a pattern that ends with `$`.
  bool follows(const Pattern& words) const { return !words.find(before).empty(); }
  /// For a pattern that begins with `^`.
  bool precedes(const Pattern& words) const { return !words.find(after).empty(); }
  /// Whether a quantity here describes a noun, as in "a 5 km run", and so has no plural.
  bool is_adjective() const;
  /// `words`, with a space on each side where they would touch a letter or digit.
  std::string set_apart(std::string_view words) const;

  std::string_view before;  ///< Only the last few words, so that a search of them is quick.
  std::string_view after;
};

/// 0 if it is empty or too long. Commas are passed over.
std::int64_t number_of(std::string_view digits);
/// The parts that are not empty, with spaces between them.
std::string joined(std::initializer_list<std::string_view> parts);

/// "four one five". Anything but digits is left out.
std::string digit_by_digit(std::string_view digits, const Region& region);
/// The last two digits of a time or a year: "oh five" or "twenty-one".
std::string pair_of_digits(std::int64_t number, const Region& region);
/// For what matches `amount`.
std::string amount_in_words(std::string_view number, const Region& region);

/// What a fraction is often of, beside the units that have symbols.
inline constexpr const char* measure_noun =
    "cup|teaspoon|tablespoon|inch|mile|pound|ounce|pint|gallon|acre|hour|second|turn";
/// The symbols that follow an amount most often, and never a date or a code.
inline constexpr const char* common_unit = "[kcm]?m|[km]?g|ml|ft|oz|lbs?|tb?sp";

}  // namespace troupe::text::english
