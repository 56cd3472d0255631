#pragma once

#include <string_view>
#include <vector>

namespace troupe::text {

/// Cuts valid UTF-8 into the pieces that no GPT-2 token reaches across. They add up to `text`.
std::vector<std::string_view> split_for_bpe(std::string_view text);

}  // namespace troupe::text
