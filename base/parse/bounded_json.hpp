#pragma once

#include <boost/json/value.hpp>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace troupe::base {

struct ParsedJson {
  enum class Fault { none, cut_off, invalid, too_many_values };

  boost::json::value value;  ///< Null if there is a fault.
  Fault fault = Fault::none;
  std::string cause;         ///< Such as "syntax error" or "more than 100 keys and values".
  std::size_t position = 0;  ///< The byte at which parsing stopped.
};

/// The way to parse any JSON that comes from outside. A value of two bytes takes tens of bytes once
/// it is parsed, so a limit on the text's size is too weak a limit on memory. This stops as soon as
/// it meets more than `most_values` keys and values, or nesting deeper than 32.
ParsedJson parse_json(std::string_view text, std::size_t most_values);

/// None unless there is a string at that JSON pointer, such as "/error/message".
std::optional<std::string> string_at(const boost::json::value& value, std::string_view pointer);

}  // namespace troupe::base
