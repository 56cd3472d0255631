#include "cli/names.hpp"

#include <utf8proc.h>

#include <algorithm>

namespace troupe::cli {
namespace {

struct Character {
  std::string_view bytes;
  utf8proc_int32_t code = -1;  ///< Negative for a byte that is not UTF-8.
};

Character take_character(std::string_view& text) {
  utf8proc_int32_t code = -1;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     std::ssize(text), &code);
  const Character character{text.substr(0, std::max<utf8proc_ssize_t>(size, 1)), code};
  text.remove_prefix(character.bytes.size());
  return character;
}

bool steers_terminal(utf8proc_int32_t code) {
  const bool separates_or_reorders =
      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return separates_or_reorders || utf8proc_category(code) == UTF8PROC_CATEGORY_CC;
}

std::string hex(unsigned char byte) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  return {digits[byte / 16], digits[byte % 16]};
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const Character character = take_character(bytes);
    if (character.code < 0 || steers_terminal(character.code)) {
      for (const char byte : character.bytes) text += "\\x" + hex(byte);
    } else {
      text += character.bytes;
    }
  }
  return text;
}

std::string json_string(std::string_view bytes) {
  std::string json = "\"";
  while (!bytes.empty()) {
    const Character character = take_character(bytes);
    if (character.code < 0) {
      json += "\\\\x" + hex(character.bytes[0]);
    } else if (steers_terminal(character.code)) {
      json += "\\u" + hex(character.code / 256) + hex(character.code % 256);
    } else {
      if (character.code == '"' || character.code == '\\') json += '\\';
      json += character.bytes;
    }
  }
  return json + '"';
}

}  // namespace troupe::cli
