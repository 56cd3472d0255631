#include "text/utf8.hpp"

#include <cstddef>

namespace troupe::text {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

/// Zero for a byte that starts no character.
std::size_t character_length(unsigned char lead) {
  if (lead < 0x80) return 1;
  if (lead < 0xC2) return 0;
  if (lead < 0xE0) return 2;
  if (lead < 0xF0) return 3;
  return lead < 0xF5 ? 4 : 0;
}

bool continues(std::string_view held, unsigned char next) {
  if (next < 0x80 || next > 0xBF) return false;
  if (held == "\xE0") return next >= 0xA0;  // Lower ones are overlong.
  if (held == "\xED") return next < 0xA0;   // Higher ones are surrogates.
  if (held == "\xF0") return next >= 0x90;  // Lower ones are overlong.
  if (held == "\xF4") return next < 0x90;   // Higher ones lie beyond U+10FFFF.
  return true;
}

}  // namespace

std::string Utf8Decoder::push(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (holding() && !continues(held_, byte)) text += finish();
    held_ += byte;
    const std::size_t length = character_length(held_.front());
    if (length == 0) {
      text += finish();
    } else if (held_.size() == length) {
      text += held_;
      held_.clear();
    }
  }
  return text;
}

std::string Utf8Decoder::finish() {
  if (!holding()) return {};
  held_.clear();
  return std::string(replacement_character);
}

std::string valid_utf8(std::string_view bytes) {
  Utf8Decoder decoder;
  std::string text = decoder.push(bytes);
  text += decoder.finish();
  return text;
}

}  // namespace troupe::text
