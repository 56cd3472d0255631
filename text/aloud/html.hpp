#pragma once

#include <string>
#include <string_view>

namespace troupe::text {

/// A line of its own before each heading and rule.
inline constexpr std::string_view section_mark = "\f";

/// What a page would show of the HTML within a Markdown text, with a line for each of its blocks.
/// Only the tags of HTML are dropped, since "vector<int>" and "<name>" are ordinary text.
std::string words_of_html(std::string_view html);

}  // namespace troupe::text
