#pragma once

#include <string>
#include <string_view>

#include "text/aloud/region.hpp"

// Rules for any language but English. Their words are all ICU's for that language.
namespace troupe::text {

/// Writes out dates, units, prices and negative numbers, and spaces the digits of a phone number.
std::string with_local_names(std::string_view sentence, const Region& region);

/// Spells each number, in the form that is used for counting.
std::string with_local_numbers(std::string_view sentence, const Region& region);

}  // namespace troupe::text
