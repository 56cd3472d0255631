#pragma once

#include <CLI/CLI.hpp>

#include "cli/flag_kinds.hpp"
#include "cli/load.hpp"

// A header, so that CLI11 is compiled only once, with arguments.cpp.
namespace troupe::cli {

inline void add_load_inputs(CLI::App& app, LoadCommand& command) {
  app.add_option("FILE", command.inputs, "Recordings, or folders of them");
  auto* manifest =
      app.add_option("--manifest", command.manifest, "A list of recordings with their texts")
          ->type_name("FILE");
  add_list(app, "--prefix", command.prefixes, "Only its files that start so, as in a/,b/")
      ->needs(manifest);
  app.add_option("--scenario", command.scenario, "A YAML file with a mix, phases and objectives")
      ->type_name("FILE");
  app.add_option("-l,--language", command.language, "A code, or auto; by default the manifest's")
      ->type_name(language_value);
  app.add_flag("--stream", command.stream, "Ask for the text as it comes");
  auto* speak = app.add_flag("--speak", command.speak,
                             "Have the manifest's texts spoken, or each line of each FILE");
  app.add_flag("--listen", command.listen, "A client hears each to its end before it asks again")
      ->needs(speak);
  app.add_flag("--live", command.live, "Send each recording as it is spoken, and then commit")
      ->excludes(speak);
  app.add_option("--seed", command.seed, "For the order and the times of requests; default 0")
      ->check(CLI::NonNegativeNumber);

  auto* url = app.add_option("--url", command.server.url,
                             "An OpenAI-compatible server; by default a runtime in this process")
                  ->type_name("URL");
  app.add_option("--api-key", command.server.api_key, "The server's key")
      ->type_name("KEY")
      ->envname("TROUPE_API_KEY");
  app.add_option("--ca-file", command.server.ca_file, "Certificates to trust, as PEM")
      ->type_name("FILE")
      ->check(CLI::ExistingFile)
      ->needs(url);
  url->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
}

inline void add_load_shape(CLI::App& app, LoadCommand& command) {
  auto* clients = add_list(app, "--clients", command.clients,
                           "Each sends when its last has ended; default 1; also 1,2,4")
                      ->check(CLI::Range(1, load::Scenario::most_in_flight));
  add_list(app, "--rate", command.rates, "Requests a second, whatever the answers; also 1,2,4")
      ->excludes(clients);
  app.add_flag("--even", command.even, "Equal gaps at that rate, in place of random ones");
  app.add_option("--ramp-to", command.ramp_to, "The clients or the rate at the end");
  app.add_option("--burst", command.burst, "Requests that are all due at the start");
  app.add_option("--burst-every", command.burst_every, "And again this often")->type_name("TIME");
  app.add_option("--duration", command.duration, "Of each phase, such as 30s or 5min; default 10s")
      ->type_name("TIME");
  app.add_option("--requests", command.requests, "Of each phase, at most");
  app.add_option("--warm-up", command.warm_up, "A time at the first load that is not counted")
      ->type_name("TIME");
  app.add_option("--timeout", command.timeout, "For a request; default 10min")->type_name("TIME");
}

inline void add_load_options(CLI::App& app, LoadCommand& command) {
  add_load_inputs(app, command);
  add_load_shape(app, command);
  app.add_option("--p95", command.p95, "Exit with 1 if the 95th percentile is longer")
      ->type_name("TIME");
  add_list(app, "--require", command.objectives, "Other objectives, as in errors=1%,p99=2s");
  app.add_flag("--search", command.search, "Find the highest load that meets the objectives");
  app.add_flag("--json", command.json, "Print JSON in place of the table");
  auto* report = app.add_option("--report", command.report, "Write an HTML page with plots")
                     ->type_name("FILE");
  app.add_option("--compare", command.compare,
                 "Put an earlier run's JSON beside it; given twice, nothing is run")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->needs(report);
}

}  // namespace troupe::cli
