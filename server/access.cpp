#include "server/access.hpp"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>

#include "base/digest/digest.hpp"
#include "server/http/syntax.hpp"
#include "troupe/error.hpp"

namespace troupe::server {
namespace {

bool is_listed(const std::string& name, const std::vector<std::string>& names) {
  return std::ranges::count(names, name) > 0 || std::ranges::count(names, "*") > 0;
}

std::string_view authority_in(std::string_view origin) {
  const std::size_t scheme_end = origin.find("://");
  return scheme_end == std::string_view::npos ? "" : origin.substr(scheme_end + 3);
}

std::string origin_from(std::string_view setting) {
  if (setting.ends_with('/')) setting.remove_suffix(1);
  const std::string_view authority = authority_in(setting);
  if (setting != "*" &&
      (authority.empty() || authority.find_first_of("/*") != std::string_view::npos)) {
    throw Error(ErrorCode::invalid_input, "the allowed origin " + shown(setting) +
                                              " must be like https://app.example:3000, or be *");
  }
  return lower_case(setting);
}

std::string host_from(std::string_view setting) {
  if (setting != "*" && setting.find_first_of("/*") != std::string_view::npos) {
    throw Error(ErrorCode::invalid_input,
                "the allowed host " + shown(setting) + " must be like speech.example, or be *");
  }
  return host_name(setting);
}

}  // namespace

Access::Access(const ServerConfig& config)
    : needs_key_(!config.api_keys.empty()),
      works_without_key_(!needs_key_ || config.wyoming_port.has_value()),
      hosts_{"localhost", host_name(config.host)} {
  add_keys(config.admin_keys, true);
  add_keys(config.api_keys, false);
  keeps_apart_ = keys_.size() > 1 || !config.admin_keys.empty();
  std::ranges::transform(config.allowed_origins, std::back_inserter(origins_), origin_from);
  std::ranges::transform(config.allowed_hosts, std::back_inserter(hosts_), host_from);
}

// All digests have the same length, so the time to compare them does not reveal a key's length.
Access::Digest Access::digest_of(std::string_view key) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(key.data()), key.size(), digest.data());
  return digest;
}

// A key that is given twice is one caller, with the rights that it was given first.
void Access::add_keys(const std::vector<std::string>& keys, bool are_admins) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string_view key = trimmed(keys[i]);
    if (key.empty())
      throw Error(ErrorCode::invalid_input,
                  are_admins ? "an admin key is empty" : "an API key is empty");
    if (find_key(key) != nullptr) continue;
    const std::string name = (are_admins ? "admin key " : "key ") + std::to_string(i + 1);
    const std::string owner = troupe::Digest().add("the owner of voices\n").add(key).hex();
    keys_.push_back({digest_of(key), {name, keys_.size(), are_admins, owner}});
  }
}

const Access::Key* Access::find_key(std::string_view key) const {
  const Digest digest = digest_of(key);
  const Key* found = nullptr;
  for (const Key& each : keys_) {
    if (CRYPTO_memcmp(digest.data(), each.digest.data(), digest.size()) == 0) found = &each;
  }
  return found;
}

// Guards against DNS rebinding, by which a page points its own host name at this machine.
void Access::check_host(const RequestHead& head) const {
  const bool is_unguarded_page = !needs_key_ && !head.header("origin").empty();
  if (!head.reached_loopback && !is_unguarded_page) return;
  const std::string name = host_name(head.header("host"));
  if (name.empty() || is_ip_address(name) || name.ends_with(".localhost") ||
      is_listed(name, hosts_))
    return;
  throw HttpError(403, "this server is not to be reached as " + shown(name) + "; see --allow-host",
                  nullptr, "host_not_allowed");
}

Headers Access::admit_page(const RequestHead& head) const {
  check_host(head);
  const std::string origin = lower_case(head.header("origin"));
  const std::string_view authority = authority_in(origin);
  // The scheme is not compared, since a proxy in front of the server may have ended TLS.
  const bool is_own = !authority.empty() && authority == lower_case(head.header("host"));
  if (origin.empty() || is_own) return {};
  if (!is_listed(origin, origins_)) {
    throw HttpError(403,
                    "pages from " + shown(origin) + " may not call this server; see --allow-origin",
                    nullptr, "origin_not_allowed");
  }
  return {{"Access-Control-Allow-Origin", std::string(head.header("origin"))},
          {"Access-Control-Expose-Headers",
           "x-request-id, x-should-retry, retry-after, server-timing, x-warnings"},
          {"Vary", "Origin"}};
}

Caller Access::identify(const RequestHead& head) const {
  constexpr std::string_view scheme = "bearer ";
  const std::string_view given = head.header("authorization");
  const bool has_key = lower_case(given).starts_with(scheme);
  const Key* key = has_key ? find_key(trimmed(given.substr(scheme.size()))) : nullptr;
  if (key == nullptr && needs_key_) {
    throw HttpError(401,
                    has_key ? "the API key is wrong"
                            : "this server needs an API key, as \"Authorization: Bearer KEY\"",
                    nullptr, "invalid_api_key");
  }
  const Caller caller = key != nullptr ? key->caller : without_key(head.peer);
  return keeps_apart_ ? caller : Caller{head.peer, 0, true, caller.owner};
}

Caller Access::without_key(const std::string& address) const { return {address, holders() - 1}; }

Reply preflight(const RequestHead& head) {
  return {.status = 204,
          .headers = {{"Access-Control-Allow-Methods", "GET, POST, DELETE"},
                      {"Access-Control-Allow-Headers",
                       std::string(head.header("access-control-request-headers"))},
                      {"Access-Control-Max-Age", "600"}}};
}

}  // namespace troupe::server
