#pragma once

#include <string>
#include <string_view>

namespace troupe::text {

/// Any bytes as valid UTF-8 with one spelling for what is said alike. Accents are composed.
/// Ligatures, and wide, circled or mathematical letters and digits, are ordinary ones. A line ends
/// with a line feed, any other blank but a tab is a space, and an apostrophe is straight. A
/// terminal's codes, invisible characters and those for private use are gone.
///
/// Fractions, raised digits and Roman numerals stay, since they mean more than their plain letters.
std::string plain_characters(std::string_view bytes);

}  // namespace troupe::text
