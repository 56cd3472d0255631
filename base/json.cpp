#include "base/json.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "base/utf8.hpp"

namespace troupe::base {

Json::Json(double value) {
  std::array<char, 32> digits{};
  char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
  text_ = std::isfinite(value) ? std::string(digits.data(), end) : "null";
}

Json::Json(std::string_view value) : text_(1, '"') {
  constexpr std::string_view hex = "0123456789abcdef";
  while (!value.empty()) {
    const auto [bytes, code] = take_character(value);
    if (!code || steers_terminal(*code)) {
      text_ += "\\u";
      for (const int shift : {12, 8, 4, 0}) text_ += hex[code.value_or(0xFFFD) >> shift & 15];
    } else {
      if (*code == '"' || *code == '\\') text_ += '\\';
      text_ += bytes;
    }
  }
  text_ += '"';
}

Json Json::written(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

Json Json::joined_with(const Json& other) && {
  if (other.text_ == "{}") return std::move(*this);
  text_.pop_back();
  if (text_.size() > 1) text_ += ',';
  text_.append(other.text_, 1);
  return std::move(*this);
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

}  // namespace troupe::base
