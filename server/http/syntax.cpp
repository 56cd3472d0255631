#include "server/http/syntax.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "base/printable.hpp"

namespace troupe::server {
namespace {

bool ends_parameter(std::string_view rest) {
  rest = trimmed(rest);
  return rest.empty() || rest.front() == ';';
}

/// Clients disagree on whether a backslash escapes, so only a quote that ends the parameter closes
/// it.
std::string take_quoted(std::string_view& text) {
  std::string value;
  for (text.remove_prefix(1); !text.empty(); text.remove_prefix(1)) {
    if (text.front() == '"' && ends_parameter(text.substr(1))) break;
    const bool escapes = text.starts_with("\\\\") || (text.starts_with("\\\"") && text.size() > 2);
    if (escapes) text.remove_prefix(1);
    value += text.front();
  }
  take_until(text, ';');
  return value;
}

}  // namespace

std::string percent_decoded(std::string_view text) {
  if (text.empty()) return {};  // libcurl would take a length of 0 for a C string.
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> decoded(
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), decoded.get() + size};
}

std::optional<std::string> query_value(std::string_view query, std::string_view name) {
  while (!query.empty()) {
    std::string_view pair = take_until(query, '&');
    if (take_until(pair, '=') == name) return percent_decoded(pair);
  }
  return std::nullopt;
}

WithParameters::WithParameters(std::string_view text)
    : kind(lower_case(trimmed(take_until(text, ';')))) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("=;"), text.size());
    const bool has_value = text.substr(end).starts_with('=');
    std::string name = lower_case(trimmed(text.substr(0, end)));
    text = trimmed(text.substr(std::min(end + 1, text.size())));
    if (!has_value) continue;
    parameters.emplace(std::move(name), text.starts_with('"')
                                            ? take_quoted(text)
                                            : std::string(trimmed(take_until(text, ';'))));
  }
}

std::string host_name(std::string_view authority) {
  if (authority.starts_with('[')) return lower_case(take_until(authority, ']').substr(1));
  std::string_view name = take_until(authority, ':');
  if (name.ends_with('.')) name.remove_suffix(1);
  return lower_case(name);
}

bool is_ip_address(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 100;
  std::string quoted(1, '"');
  return quoted.append(base::printable(text.substr(0, longest)))
      .append(text.size() > longest ? "...\"" : "\"");
}

}  // namespace troupe::server
