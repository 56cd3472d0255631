#include "hub/hub_answer.hpp"

#include <algorithm>

#include "base/ascii.hpp"
#include "base/printable.hpp"
#include "hub/content_hash.hpp"

namespace troupe::hub {
namespace {

using base::number_in;
using base::take_until;

constexpr std::size_t max_message_bytes = 300;

std::string unquoted(std::string_view etag) {
  if (etag.starts_with("W/")) etag.remove_prefix(2);
  if (etag.size() >= 2 && etag.front() == '"' && etag.back() == '"')
    etag = etag.substr(1, etag.size() - 2);
  return std::string(etag);
}

/// Nothing for an empty text.
std::optional<std::uint64_t> parse_size(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto size = number_in<std::uint64_t>(text);
  if (!size) throw_unavailable("the hub gave no valid size");
  if (*size > max_download_bytes)
    throw_unavailable("it is larger than the limit of " + std::to_string(max_download_bytes) +
                      " bytes");
  return size;
}

void keep_first(std::string& kept, const std::string& value) {
  if (kept.empty()) kept = value;
}

/// A parameter of one quota in `RateLimit`, such as `"resolvers";r=0;t=55`.
std::optional<std::uint32_t> quota_parameter(std::string_view quota, std::string_view name) {
  while (!quota.empty()) {
    std::string_view parameter = take_until(quota, ';');
    if (base::trimmed(take_until(parameter, '=')) == name)
      return number_in<std::uint32_t>(base::trimmed(parameter));
  }
  return std::nullopt;
}

/// Until every quota that has no requests remaining (r) is renewed (t).
std::optional<std::uint32_t> seconds_to_renewal(std::string_view quotas) {
  std::optional<std::uint32_t> longest;
  while (!quotas.empty()) {
    const std::string_view quota = take_until(quotas, ',');
    if (quota_parameter(quota, "r") == 0U) longest = std::max(longest, quota_parameter(quota, "t"));
  }
  return longest;
}

}  // namespace

// The hub describes a large file in its redirect. The store behind that has tags of its own, and
// need not answer HEAD at all.
bool FileDescription::take(const HttpHead& head) {
  keep_first(commit_, head.field("x-repo-commit"));
  keep_first(etag_, head.field("x-linked-etag"));
  keep_first(size_, head.field("x-linked-size"));
  if (head.is_redirect()) return commit_.empty() || etag_.empty();
  keep_first(etag_, head.field("etag"));
  keep_first(size_, head.field("content-length"));
  return false;
}

RemoteFile FileDescription::file(const std::string& name) const {
  if (!is_hash(commit_))
    throw_unavailable("the server named no valid commit; is HF_ENDPOINT a hub?");
  if (!is_hash(unquoted(etag_)))
    throw_unavailable("the hub gave no valid hash to check it against");
  return {name, commit_, unquoted(etag_), parse_size(size_)};
}

std::optional<std::uint64_t> whole_size(const HttpHead& head) {
  if (head.status == 200) return parse_size(head.field("content-length"));
  const std::string range = head.field("content-range");
  std::string_view size = range;
  take_until(size, '/');
  return size == "*" ? std::nullopt : parse_size(size);
}

std::optional<std::chrono::seconds> wait_asked(const HttpHead& head) {
  const auto renewal = seconds_to_renewal(head.field("ratelimit"));
  if (head.status == 429 && renewal) return std::chrono::seconds(*renewal);
  return head.retry_after;
}

std::string refusal_text(const HttpHead& head) {
  const std::string message = head.field("x-error-message").substr(0, max_message_bytes);
  return "HTTP " + std::to_string(head.status) +
         (message.empty() ? "" : " (" + base::printable(message) + ")");
}

}  // namespace troupe::hub
