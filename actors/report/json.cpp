#include "actors/report/json.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace troupe::actors {
namespace {

/// The length of the character that `text` starts with, or 0 if it is not UTF-8.
std::size_t character_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t character = byte(0) & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0U) != 0x80) return 0;
    character = character << 6U | (byte(i) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = character >= 0xD800 && character < 0xE000;
  return character >= least.at(length) && character <= 0x10FFFF && !surrogate ? length : 0;
}

}  // namespace

Json::Json(double value) {
  std::array<char, 32> digits{};
  char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
  text_ = std::isfinite(value) ? std::string(digits.data(), end) : "null";
}

Json::Json(std::string_view value) : text_(1, '"') {
  constexpr std::string_view hex = "0123456789abcdef";
  while (!value.empty()) {
    const std::size_t length = character_length(value);
    const auto first = static_cast<unsigned char>(value.front());
    if (length == 0) {
      text_ += "\\ufffd";
    } else if (first < 0x20) {
      text_.append("\\u00").append({hex[first / 16], hex[first % 16]});
    } else {
      if (first == '"' || first == '\\') text_ += '\\';
      text_ += value.substr(0, length);
    }
    value.remove_prefix(std::max<std::size_t>(1, length));
  }
  text_ += '"';
}

Json Json::object(const Members& members) {
  Json json;
  for (const auto& [name, value] : members) {
    json.text_ += json.text_.empty() ? '{' : ',';
    json.text_.append(Json(name).text_).append(":").append(value.text_);
  }
  json.text_ += members.empty() ? "{}" : "}";
  return json;
}

}  // namespace troupe::actors
