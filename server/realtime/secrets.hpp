#pragma once

#include <algorithm>
#include <ctime>
#include <map>
#include <string>

#include "server/access.hpp"

namespace troupe::server {

/// Short-lived keys that open a Realtime connection and nothing else, for browsers. Each acts
/// for the caller that made it.
class Secrets {
 public:
  static constexpr int most_for_a_key = 1024;

  struct Secret {
    std::time_t expires_at;
    Caller caller;
    std::string session;  ///< Its first settings, as JSON.
  };

  /// Throws `HttpError` if its key has too many that have not expired.
  void add(const std::string& key, Secret secret) {
    std::erase_if(secrets_, [now = std::time(nullptr)](const auto& each) {
      return each.second.expires_at <= now;
    });
    const auto holder_of = [](const auto& each) { return each.second.caller.holder; };
    if (std::ranges::count(secrets_, secret.caller.holder, holder_of) == most_for_a_key)
      throw HttpError(429, "this key has 1024 client secrets that are live", nullptr, "overloaded");
    secrets_.emplace(key, std::move(secret));
  }

  /// Null if it is unknown or has expired.
  const Secret* find(const std::string& key) const {
    const auto found = secrets_.find(key);
    return found != secrets_.end() && found->second.expires_at > std::time(nullptr) ? &found->second
                                                                                    : nullptr;
  }

 private:
  std::map<std::string, Secret> secrets_;
};

}  // namespace troupe::server
