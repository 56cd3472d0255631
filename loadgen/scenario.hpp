#pragma once

#include <string_view>

#include "troupe/load.hpp"

// What makes a scenario sound, however it was written. Each check throws an `Error`.
namespace troupe::load {

void check(const Phase& phase);
/// It may still be without clips.
void check(const Traffic& traffic);
void check(const Script& script);
void check(const Scenario& scenario);
void check(const Server& server);
void check_time(const std::string& name, std::optional<Seconds> time);

struct UrlParts {
  std::string host, port, path;  ///< All are empty if the URL is malformed.
};

UrlParts parts_of_url(const std::string& url);
/// The URL to which routes are appended. Its errors do not quote it, as it might hold a secret.
std::string base_url(std::string url);

/// Such as "8 clients" or "5 to 50 a second".
std::string describe_load(const Phase& phase);

// Values as people write them.
double parse_number(std::string_view text);
/// "5%" is 0.05.
double parse_share(std::string_view text);
Seconds parse_time(std::string_view text);

}  // namespace troupe::load
