#pragma once

#include <string>
#include <string_view>

namespace troupe::text {

/// What a person would read aloud of valid UTF-8 that may be Markdown, a paragraph to a line: no
/// marks, emoji, front matter or marks of footnotes, a link's words, of a bare address only its
/// host, and of HTML what `words_of_html` leaves. An empty line comes before a heading and in
/// place of a rule, unless that is at the start.
/// Throws an `Error` if its tables and links would add over 4 MiB when written out in full.
std::string words_of_markdown(std::string_view text);

}  // namespace troupe::text
