#pragma once

#include <string>
#include <string_view>

#include "text/aloud/region.hpp"

// The steps that write an English sentence out in words, in the order in which they run. A step may
// leave a plain number in digits for the last. In doubt, a step leaves the text as it is.
//
// A character for private use stands for a term of the lexicon, which may well be a name.
namespace troupe::text::english {

/// "Dr.", "vs." and "No. 7", and the dots and at signs of addresses.
std::string with_abbreviations(std::string_view text);
std::string with_roman_numerals(std::string_view text, const Region& region);
std::string with_dates(std::string_view text, const Region& region);
std::string with_times(std::string_view text, const Region& region);
/// Numbers that are no amounts: phone numbers, versions and the like.
std::string with_codes(std::string_view text, const Region& region);
/// Ranges, arithmetic and other symbols.
std::string with_signs(std::string_view text, const Region& region);
std::string with_prices(std::string_view text, const Region& region);
std::string with_fractions(std::string_view text, const Region& region);
std::string with_measures(std::string_view text, const Region& region);
/// All digits that are left.
std::string with_numbers(std::string_view text, const Region& region);

}  // namespace troupe::text::english
