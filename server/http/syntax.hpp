#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/ascii.hpp"

// The small grammars within a request.
namespace troupe::server {

using base::lower_case;
using base::take_until;
using base::trimmed;

/// A % that starts no escape stays as it is.
std::string percent_decoded(std::string_view text);
std::optional<std::string> query_value(std::string_view query, std::string_view name);

/// A header's value such as `form-data; name="file"`. The kind and the names are in lower case.
struct WithParameters {
  explicit WithParameters(std::string_view text);

  std::string kind;
  std::map<std::string, std::string> parameters;
};

/// The name in "name:8000" or "[::1]:8000", in lower case.
std::string host_name(std::string_view authority);
bool is_ip_address(const std::string& host);

/// None unless all of the text is a number from `least` to `most`.
template <class Number>
std::optional<Number> number_within(std::string_view text, Number least, Number most) {
  const auto number = base::number_in<Number>(trimmed(text));
  return number >= least && number <= most ? number : std::nullopt;
}

/// A caller's text for a message: in quotes, and cut short if it is long.
std::string shown(std::string_view text);

}  // namespace troupe::server
