#pragma once

#include <filesystem>
#include <string>

#include "troupe/cluster_config.hpp"
#include "troupe/config.hpp"
#include "troupe/server_config.hpp"
#include "troupe/speaker_networks.hpp"
#include "troupe/whisper.hpp"

namespace troupe {

/// All that a YAML file can set. config/troupe.yaml lists every key.
struct Config {
  RuntimeConfig runtime;
  std::string model = default_model;
  WhisperOptions whisper;
  std::string voice;    ///< Empty for `default_voice`.
  std::string lexicon;  ///< A file for `parse_lexicon`; empty for none.
  std::string speaker_model = default_speaker_model;
  ServerConfig server;
  ClusterConfig cluster;
};

/// `config`, with what the file sets. Throws an `Error` with file, line and what is allowed.
Config read_config(const std::filesystem::path& file, Config config = Config());

}  // namespace troupe
