#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace troupe::cli {

inline constexpr std::size_t screen_columns = 80;

std::string joined(std::span<const std::string> words, std::string_view between);

/// `head`, and then `text` from `column` on, broken at spaces into lines that fit the screen. If
/// the head reaches that column, the text starts on the next line.
std::string beside(std::string head, std::size_t column, std::string_view text);

}  // namespace troupe::cli
