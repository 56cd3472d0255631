#pragma once

#include <string>
#include <string_view>

// A file name is any bytes. These make harmless UTF-8 of it, in which a byte that is not UTF-8 is
// spelt out as \xE9, so that different names stay different.
namespace troupe::base {

/// Control characters, and marks that reorder a line, are spelt out too.
std::string printable(std::string_view bytes);

/// With its quotes. Those characters are escaped as JSON does it, so a parser gets them back.
std::string json_string(std::string_view bytes);

}  // namespace troupe::base
