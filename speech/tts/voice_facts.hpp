#pragma once

#include <string>
#include <vector>

namespace troupe::speech {

/// What a server tells its clients of a voice that it may not have loaded.
struct VoiceFacts {
  std::string language;               ///< Such as "en_US" or "de"; empty if it is not known.
  std::vector<std::string> speakers;  ///< Empty for a voice with only one.
  std::string repository;             ///< On the hub; empty for the operator's own file.
  bool is_from_settings = false;      ///< If not, it is only what the name tells.
};

/// Reads the voice's settings if they are on this machine. It downloads nothing, and never throws
/// for a voice that is missing or damaged.
VoiceFacts facts_of_voice(const std::string& voice);

}  // namespace troupe::speech
