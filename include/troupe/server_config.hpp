#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "troupe/config.hpp"

namespace troupe {

enum class LogFormat { text, json, off };

/// config/troupe.yaml explains each under the same name, in its section `server`.
struct ServerConfig {
  std::string host = "127.0.0.1";
  int port = 8000;
  std::string tls_certificate;
  std::string tls_key;

  std::vector<std::string> api_keys;
  std::vector<std::string> admin_keys;
  bool no_auth = false;
  std::vector<std::string> allowed_origins;
  std::vector<std::string> allowed_hosts;

  std::vector<std::string> models;
  /// The first is the default. With any, the runtime needs an adapter for `synthesis_kind`.
  std::vector<std::string> voices;
  /// Whether the default voice loads at the start, and not on first use. It has no key in a file.
  bool preloads_voice = false;
  /// Empty for troupe/voices in $XDG_STATE_HOME, or else in ~/.local/state.
  std::string own_voices;
  int max_own_voices = 100;
  std::map<std::string, std::string> aliases;
  LogFormat log = LogFormat::text;

  int max_requests = 256;
  int max_connections = 4096;
  std::size_t max_upload = std::size_t{8} << 30;
  std::size_t upload_budget = std::size_t{16} << 30;
  Milliseconds max_audio = std::chrono::hours(24);
  std::size_t max_text = std::size_t{256} << 10;
  std::size_t max_header = std::size_t{32} << 10;
  std::size_t max_field = std::size_t{64} << 10;
  int max_fields = 1000;

  Milliseconds idle_timeout = std::chrono::minutes(2);
  Milliseconds client_timeout = std::chrono::minutes(1);
  std::size_t least_upload_rate = 1024;
  Milliseconds interim_interval = std::chrono::minutes(4);
  std::optional<int> wyoming_port;
  std::string wyoming_host = "127.0.0.1";
  bool partial_text = true;
  std::size_t max_message = std::size_t{21} << 20;
  std::size_t max_live_audio = std::size_t{16} << 20;
  Milliseconds drain = std::chrono::seconds(30);
};

}  // namespace troupe
