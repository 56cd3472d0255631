#pragma once

#include <string>
#include <string_view>

namespace troupe::text {

enum class DateOrder { month_first, day_first };

/// Rewrites the prices, times, dates and ranges of a sentence in the order and with the words in
/// which they are said. Plain numbers stay, since eSpeak NG reads those well.
std::string spoken_english(std::string_view sentence, DateOrder order);

}  // namespace troupe::text
