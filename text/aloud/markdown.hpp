#pragma once

#include <string>
#include <string_view>

namespace troupe::text {

/// What a person would read aloud of valid UTF-8 that may be Markdown, a paragraph to a line: no
/// marks or emoji, a link's words, and of a bare address only its host. HTML stays as it is.
/// Throws an `Error` if its tables and links would add over 4 MiB when written out in full.
std::string words_of_markdown(std::string_view text);

}  // namespace troupe::text
