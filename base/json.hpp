#pragma once

#include <concepts>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::base {

/// A value written as JSON. This is not Boost.JSON, because `Troupe::runtime` must build without
/// Boost, and because Boost.JSON writes 1.5 as 1.5E0, which people would see in results and logs.
class Json {
 public:
  using Members = std::vector<std::pair<std::string_view, Json>>;

  Json(bool value) : text_(value ? "true" : "false") {}
  Json(std::integral auto value) : text_(std::to_string(value)) {}
  /// Null if it is not finite.
  Json(double value);
  /// Bytes that are not UTF-8 become U+FFFD. Characters that could steer a terminal are escaped.
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}
  template <class Value>
  Json(const std::optional<Value>& value) : text_(value ? Json(*value).text_ : "null") {}
  template <class Value>
  Json(const std::map<std::string, Value>& values) : Json(object({values.begin(), values.end()})) {}

  static Json object(const Members& members);
  /// `text` is JSON already.
  static Json written(std::string text);
  /// This object, with more members.
  Json with(const Members& more) && { return std::move(*this).joined_with(object(more)); }
  /// This object, followed by the members of another object.
  Json joined_with(const Json& other) &&;

  template <class Range, class Convert = std::identity>
  static Json list(const Range& values, Convert convert = {}) {
    Json json;
    for (const auto& value : values)
      (json.text_ += json.text_.empty() ? '[' : ',') += Json(convert(value)).text_;
    json.text_ += json.text_.empty() ? "[]" : "]";
    return json;
  }

  const std::string& text() const { return text_; }

 private:
  Json() = default;

  std::string text_;
};

}  // namespace troupe::base
