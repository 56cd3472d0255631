#include "base/printable.hpp"

#include "base/utf8.hpp"

namespace troupe::base {
namespace {

std::string spell_out(std::string_view bytes, bool controls_too) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string text;
  while (!bytes.empty()) {
    const auto [own, code] = take_character(bytes);
    if (!code || (controls_too && steers_terminal(*code))) {
      for (const unsigned char byte : own) text += {'\\', 'x', hex[byte / 16], hex[byte % 16]};
    } else {
      text += own;
    }
  }
  return text;
}

}  // namespace

std::string valid_utf8(std::string_view bytes) { return spell_out(bytes, false); }
std::string printable(std::string_view bytes) { return spell_out(bytes, true); }

}  // namespace troupe::base
