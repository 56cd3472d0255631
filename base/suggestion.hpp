#pragma once

#include <span>
#include <string>
#include <string_view>

namespace troupe::base {

/// The end of a message about a mistyped word: "; did you mean NAME?", with the name that is fewest
/// slips away, or else the shortest that contains the word. Empty if the word is one of the names,
/// or like none.
std::string suggestion(std::string_view word, std::span<const std::string> names);

}  // namespace troupe::base
