#include "server/warnings_header.hpp"

#include <array>
#include <cstdio>

#include "base/json.hpp"
#include "base/utf8.hpp"

namespace troupe::server {
namespace {

using base::Json;

std::string escaped(unsigned utf16_unit) {
  std::array<char, 16> text{};
  std::snprintf(text.data(), text.size(), "\\u%04x", utf16_unit);
  return text.data();
}

std::string in_ascii(const Json& json) {
  std::string ascii;
  for (std::string_view rest = json.text(); !rest.empty();) {
    const char32_t code = base::take_character(rest).code.value_or(U'\uFFFD');
    if (code < 0x7F) {
      ascii += static_cast<char>(code);
    } else if (code < 0x10000) {
      ascii += escaped(code);
    } else {
      ascii += escaped(0xD800 + (code - 0x10000) / 0x400) + escaped(0xDC00 + code % 0x400);
    }
  }
  return ascii;
}

}  // namespace

std::string warnings_header(const std::vector<std::string>& warnings) {
  std::string header = in_ascii(Json::list(warnings));
  for (auto kept = warnings; header.size() > max_warnings_header_bytes;) {
    kept.pop_back();
    auto shown = kept;
    shown.push_back(std::to_string(warnings.size() - kept.size()) +
                    " more; response_format=json has them all");
    header = in_ascii(Json::list(shown));
  }
  return header;
}

}  // namespace troupe::server
