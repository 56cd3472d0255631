#pragma once

#include <cstddef>
#include <string_view>

namespace troupe::text {

/// In bytes. A longer one is cut at a comma or a space.
inline constexpr std::size_t longest_sentence = 2000;

/// Takes the first sentence off valid UTF-8. A line's end also ends one. It is empty only if the
/// text was blank.
std::string_view take_sentence(std::string_view& text);

}  // namespace troupe::text
