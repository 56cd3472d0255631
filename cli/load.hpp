#pragma once

#include "cli/commands.hpp"
#include "troupe/load.hpp"

namespace troupe::cli {

/// The flags of `troupe load`. Times and objectives are as they were typed.
struct LoadCommand : ModelCommand {
  load::Server server;

  std::vector<std::string> inputs;
  std::string manifest;
  std::vector<std::string> prefixes;
  std::string scenario;
  std::optional<std::string> language;
  bool stream = false;
  bool speak = false;
  bool listen = false;
  bool live = false;
  std::optional<std::uint64_t> seed;

  std::vector<int> clients;
  std::vector<double> rates;
  bool even = false;
  std::optional<double> ramp_to;
  int burst = 0;
  std::optional<std::string> burst_every, duration, warm_up, timeout;
  std::optional<std::int64_t> requests;

  std::optional<std::string> p95;
  std::vector<std::string> objectives;
  bool search = false;

  bool json = false;
  std::string report;
  std::vector<std::string> compare;
};

/// The scenario file with the flags laid over it, and the length of every recording measured.
/// Throws `UsageError`, or an `Error` for a fault in a file.
load::Scenario make_scenario(const LoadCommand& command, Console& console);

ExitStatus run(const LoadCommand& command, Console& console);

}  // namespace troupe::cli
