#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/flag_kinds.hpp"

// A header, so that CLI11 is compiled only once, with arguments.cpp.
namespace troupe::cli {

inline void add_server_options(CLI::App& app, ServerConfig& server) {
  app.add_option("--host", server.host, "Any address but loopback needs --api-key or --no-auth")
      ->type_name("ADDRESS")
      ->envname("TROUPE_HOST")
      ->capture_default_str();
  app.add_option("--port", server.port, "0 for any that is free")
      ->envname("TROUPE_PORT")
      ->capture_default_str();
  add_list(app, "--api-key", server.api_keys, "Keys, one of which a caller must give")
      ->type_name("KEY")
      ->envname("TROUPE_API_KEY");
  add_list(app, "--admin-key", server.admin_keys,
           "Keys that also manage models, and see all requests")
      ->type_name("KEY")
      ->envname("TROUPE_ADMIN_KEY");
  app.add_flag("--no-auth", server.no_auth, "Let anybody in who can reach the address")
      ->envname("TROUPE_NO_AUTH");
  add_list(app, "--allow-model", server.models, "Other models that callers may name")
      ->type_name(model_value)
      ->envname("TROUPE_ALLOW_MODEL");
  add_list(app, "--allow-voice", server.voices, "Other voices that callers may name")
      ->type_name(voice_value)
      ->envname("TROUPE_ALLOW_VOICE");
  add_list(app, "--allow-origin", server.allowed_origins,
           "Web pages that may call, such as https://app.example")
      ->type_name("URL")
      ->envname("TROUPE_ALLOW_ORIGIN");
  add_list(app, "--allow-host", server.allowed_hosts, "Names under which the server may be reached")
      ->type_name("NAME")
      ->envname("TROUPE_ALLOW_HOST");
  app.add_option("--tls-cert", server.tls_certificate, "A PEM certificate chain, for HTTPS")
      ->type_name("FILE")
      ->envname("TROUPE_TLS_CERT");
  app.add_option("--tls-key", server.tls_key, "The PEM key of that certificate")
      ->type_name("FILE")
      ->envname("TROUPE_TLS_KEY");
  add_choice(app, "--log", server.log, config::log_names, "The line for each request; default text")
      ->envname("TROUPE_LOG");
  app.add_option("--wyoming-port", server.wyoming_port, "Also serve Home Assistant's protocol")
      ->envname("TROUPE_WYOMING_PORT");
  app.add_option("--wyoming-host", server.wyoming_host, "Anybody who can reach it may use it")
      ->type_name("ADDRESS")
      ->envname("TROUPE_WYOMING_HOST")
      ->capture_default_str();
  app.add_option("--max-requests", server.max_requests, "Requests under way; one more gets 429")
      ->envname("TROUPE_MAX_REQUESTS")
      ->capture_default_str();
}

}  // namespace troupe::cli
