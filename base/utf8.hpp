#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace troupe::base {

struct Character {
  std::string_view bytes;
  std::optional<char32_t> code;  ///< None for a byte that is not UTF-8.
};

inline bool is_continuation_byte(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

/// A control character, or a mark that breaks or reorders a line.
inline bool steers_terminal(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

/// `text` is not empty.
inline Character first_character(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
  if (length == 0) return {text.substr(0, 1), byte(0)};
  const Character stray{text.substr(0, 1), std::nullopt};
  if (length == 1 || length > 4 || length > text.size()) return stray;
  char32_t code = byte(0) & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if (!is_continuation_byte(text[i])) return stray;
    code = code << 6U | (byte(i) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code < 0xE000;
  if (code < least.at(length) || code > 0x10FFFF || surrogate) return stray;
  return {text.substr(0, length), code};
}

inline Character take_character(std::string_view& text) {
  const Character character = first_character(text);
  text.remove_prefix(character.bytes.size());
  return character;
}

inline std::size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation_byte);
}

/// Bytes that are not UTF-8 are left out.
inline std::u32string code_points(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) {
    if (const auto code = take_character(text).code) codes += *code;
  }
  return codes;
}

}  // namespace troupe::base
