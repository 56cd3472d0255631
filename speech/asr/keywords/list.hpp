#pragma once

#include <string>
#include <string_view>
#include <vector>

// A caller's keywords, as they are given.
namespace troupe::speech {

/// The lines of a text that are not blank. They may end in LF, CR LF or CR. What only makes them a
/// list is left out: headings, bullets, numbers, quotes and a comma at the end.
std::vector<std::string> keywords_in_lines(std::string_view text);

/// Each term in composed form, with single spaces between its words and none around it. Those with
/// no letter or digit cannot be spoken, and are left out. Throws an `Error` that names what is
/// wrong.
std::vector<std::string> checked_keywords(const std::vector<std::string>& terms);

/// The terms of a prompt that is nothing but a long list of them, or else none. A model reads a
/// prompt as what was said before, so after such a list it writes common words as odd ones.
std::vector<std::string> keywords_listed_in(std::string_view prompt);

}  // namespace troupe::speech
