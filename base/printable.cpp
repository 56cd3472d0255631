#include "base/printable.hpp"

#include "base/utf8.hpp"

namespace troupe::base {
namespace {

bool steers_terminal(char32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool separates_or_reorders =
      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return is_control || separates_or_reorders;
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
    if (!character.code || steers_terminal(*character.code)) {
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
    if (!character.code) {
      json += "\\\\x" + hex(character.bytes[0]);
    } else if (steers_terminal(*character.code)) {
      json += "\\u" + hex(*character.code / 256) + hex(*character.code % 256);
    } else {
      if (*character.code == '"' || *character.code == '\\') json += '\\';
      json += character.bytes;
    }
  }
  return json + '"';
}

}  // namespace troupe::base
