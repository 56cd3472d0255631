#pragma once

#include <CLI/CLI.hpp>

#include "cli/choice_flag.hpp"
#include "cli/commands.hpp"

// A header, so that CLI11 is compiled only once, with arguments.cpp.
namespace troupe::cli {

inline const std::map<std::string, LogFormat> log_names{
    {"text", LogFormat::text}, {"json", LogFormat::json}, {"off", LogFormat::off}};

inline void add_server_options(CLI::App& app, ServerConfig& server) {
  const auto add_list = [&](const char* flag, std::vector<std::string>& list, const char* variable,
                            const char* help) {
    app.add_option(flag, list, help)->envname(variable)->delimiter(',')->allow_extra_args(false);
  };
  app.add_option("--host", server.host, "Any address but loopback needs --api-key or --no-auth")
      ->envname("TROUPE_HOST")
      ->capture_default_str();
  app.add_option("--port", server.port, "0 for any that is free")
      ->envname("TROUPE_PORT")
      ->capture_default_str();
  add_list("--api-key", server.api_keys, "TROUPE_API_KEY", "Keys, one of which a caller must give");
  add_list("--admin-key", server.admin_keys, "TROUPE_ADMIN_KEY",
           "Keys that also manage models, and see all requests");
  app.add_flag("--no-auth", server.no_auth, "Let anybody in who can reach the address")
      ->envname("TROUPE_NO_AUTH");
  add_list("--allow-model", server.models, "TROUPE_ALLOW_MODEL",
           "Other models that callers may name");
  add_list("--allow-voice", server.voices, "TROUPE_ALLOW_VOICE", "Likewise for voices");
  add_list("--allow-origin", server.allowed_origins, "TROUPE_ALLOW_ORIGIN",
           "Web pages that may call, such as https://app.example");
  add_list("--allow-host", server.allowed_hosts, "TROUPE_ALLOW_HOST",
           "Names under which the server may be reached");
  app.add_option("--tls-cert", server.tls_certificate, "A PEM certificate chain, for HTTPS")
      ->envname("TROUPE_TLS_CERT");
  app.add_option("--tls-key", server.tls_key, "Its PEM key")->envname("TROUPE_TLS_KEY");
  add_choice(app, "--log", server.log, log_names, "The line for each request; default text")
      ->envname("TROUPE_LOG");
  app.add_option("--wyoming-port", server.wyoming_port, "Also serve Home Assistant's protocol")
      ->envname("TROUPE_WYOMING_PORT");
  app.add_option("--wyoming-host", server.wyoming_host, "Anybody who can reach it may use it")
      ->envname("TROUPE_WYOMING_HOST")
      ->capture_default_str();
  app.add_option("--max-requests", server.max_requests, "Requests under way; one more gets 429")
      ->envname("TROUPE_MAX_REQUESTS")
      ->capture_default_str();
}

}  // namespace troupe::cli
