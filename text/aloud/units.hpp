#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "text/aloud/region.hpp"

namespace troupe::text {

/// A regular expression with no groups, for what may be a unit's symbol, or two with a slash.
inline constexpr std::string_view unit_pattern =
    R"((?:%|°(?: ?[CF](?!\p{L}))?|(?:(?:sq|cu|fl)\.? )?[A-Za-zµμΩ]{1,5}[²³]?)"
    R"((?:/[A-Za-z]{1,3}[²³]?)?)(?![\p{L}\p{N}_&]))";

/// `number` with the name of the unit: "20 kilometers per hour" for "km/h". Nothing if `symbol` is
/// no unit in that language. Other languages than English have only the international symbols.
std::optional<std::string> with_unit(std::string_view number, std::string_view symbol,
                                     const Region& region);

}  // namespace troupe::text
