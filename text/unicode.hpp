#pragma once

#include <utf8proc.h>

#include <array>
#include <string>
#include <string_view>

namespace troupe::text {

inline utf8proc_category_t category_of(char32_t character) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(character));
}

inline bool is_capital(char32_t character) {
  return category_of(character) == UTF8PROC_CATEGORY_LU;
}

inline bool is_small_letter(char32_t character) {
  return category_of(character) == UTF8PROC_CATEGORY_LL;
}

inline bool is_one_of(char32_t character, std::u32string_view set) {
  return set.find(character) != std::u32string_view::npos;
}

inline std::string to_utf8(std::u32string_view characters) {
  std::string text;
  for (const char32_t character : characters) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(character, bytes.data()));
  }
  return text;
}

}  // namespace troupe::text
