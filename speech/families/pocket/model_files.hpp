#pragma once

#include <vector>

#include "speech/families/pocket/config.hpp"
#include "troupe/models.hpp"

namespace troupe::speech {

/// Where the files of one model of Pocket TTS are. Its members throw an `Error` that names the file
/// at fault. Those with an observer download what the cache lacks.
class PocketFiles {
 public:
  struct Weights {
    std::filesystem::path file;
    bool can_clone = false;
  };

  /// Whether it is a published model's name, or ends as a YAML file's does.
  static bool names_model(const std::string& name);

  /// `model` is such a name, or a path from `fetch`. This reads only the config.
  explicit PocketFiles(const std::string& model);

  const PocketConfig& config() const { return config_; }
  const std::string& language() const { return language_; }
  /// The stored voices. The usual one is first.
  const std::vector<std::string>& voices() const { return voices_; }
  /// On the hub; empty for the operator's own files.
  std::string repository() const;

  /// Fetches the weights and the tokenizer. Returns the config's path, or else that of the weights.
  std::filesystem::path fetch(const DownloadObserver& observer) const;
  /// Also throws if there is no stored voice of that name.
  std::filesystem::path fetch_voice(const std::string& name,
                                    const DownloadObserver& observer) const;
  bool is_cached(const std::string& voice) const;

  // These are for use after `fetch`.
  Weights weights() const;
  std::filesystem::path tokenizer() const { return path_of(config_.tokenizer); }

 private:
  void find_voices();
  std::string place_of_voice(const std::string& name) const;
  std::filesystem::path path_of(const std::string& place) const;
  void fetch_weights(const DownloadObserver& observer) const;

  PocketConfig config_;
  bool has_config_file_ = false;
  std::string language_;
  std::vector<std::string> voices_;
  std::filesystem::path voice_folder_;  // In the open repository, if the model is on the hub.
};

}  // namespace troupe::speech
