#pragma once

#include <string>

// What can be told of a voice from its name alone, before any of its files are read.
namespace troupe::speech {

inline constexpr const char* voices_repository = "rhasspy/piper-voices";

inline std::string language_of_voice(const std::string& name) {
  return name.substr(0, name.find('-'));
}

}  // namespace troupe::speech
