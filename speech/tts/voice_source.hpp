#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "speech/named_model.hpp"
#include "troupe/models.hpp"

namespace troupe::speech {

/// What a server tells its clients of a voice that it may not have loaded.
struct VoiceFacts {
  std::string language;               ///< Such as "en_US" or "de"; empty if it is not known.
  std::vector<std::string> speakers;  ///< Empty for a voice with only one.
  std::string repository;             ///< On the hub; empty for the operator's own file.
  bool is_from_settings = false;      ///< If not, it is only what the name tells.
};

/// How a family's voices are named and found. A server needs it even where it cannot load one.
struct VoiceSource {
  /// Whether a name or path is that of one of its voices, or of the network that they share.
  bool (*names_voice)(const std::string& voice) = nullptr;
  /// Downloads all that the voice needs, and returns the path of its network.
  std::filesystem::path (*fetch)(const std::string& voice, const DownloadObserver&) = nullptr;
  /// It downloads nothing, and never throws for a voice that is missing or damaged.
  VoiceFacts (*facts)(const std::string& voice) = nullptr;
  /// The voices that it has names for, and any others in the cache.
  std::vector<NamedModel> (*named)() = nullptr;

  // These are for a family whose voices share a network, so that all of them batch together.
  /// The name of the model that is loaded for a voice. As a voice, it is the default one.
  std::string (*network_of)(const std::string& voice) = nullptr;
  /// Whether a caller may choose this speaker on any voice of the family. It is never a path.
  bool (*names_speaker)(const std::string& speaker) = nullptr;
  /// What a server's callers call a voice, if not its name. It tells of no folder.
  std::string (*id_of)(const std::string& voice) = nullptr;
  /// Whether a request to one of its voices may bring a `Synthesis::recording`.
  bool can_clone = false;

  /// In words, the voices that can be fetched although `named` lacks them, if there are any.
  const char* unlisted = nullptr;

  std::string model_for(const std::string& voice) const {
    return network_of != nullptr ? network_of(voice) : voice;
  }
};

}  // namespace troupe::speech
