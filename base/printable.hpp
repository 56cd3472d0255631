#pragma once

#include <string>
#include <string_view>

// A file name may hold any bytes, so it must be made safe before it is shown.
namespace troupe::base {

/// Spells out each byte that is not UTF-8, as in \xE9, so that different names stay different.
std::string valid_utf8(std::string_view bytes);

/// The same, and also spells out control characters and marks that reorder a line.
std::string printable(std::string_view bytes);

}  // namespace troupe::base
