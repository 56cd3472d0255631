#pragma once

#include <string_view>

namespace troupe::text {

/// The columns that valid UTF-8 takes on a screen: two for a wide character, as of Chinese or an
/// emoji, none for a combining or invisible one, and one for any other.
int display_width(std::string_view text);

}  // namespace troupe::text
