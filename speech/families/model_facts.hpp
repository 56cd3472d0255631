#pragma once

#include <string>
#include <vector>

#include "base/ascii.hpp"
#include "troupe/models.hpp"

// What can be told of a model from its name alone, before any of its files are read.
namespace troupe::speech {

struct ModelFacts {
  std::string source;                  ///< Where it comes from; a hub name if it has a slash.
  std::vector<std::string> languages;  ///< Empty if it knows them all.
};

inline ModelFacts facts_of_model(const std::string& name) {
  if (base::lower_case(name).find("audio8") != std::string::npos) return {name, {"en", "zh"}};
  return name.ends_with(".en") ? ModelFacts{name, {"en"}} : ModelFacts{name};
}

inline ModelFacts facts_of_voice(const std::string& name) {
  return {"rhasspy/piper-voices", {name.substr(0, name.find('-'))}};
}

/// "openai/whisper-small" for "whisper-small" and "systran/faster-whisper-small", and so on. Any
/// other owner's model may be a fine-tune, and so keeps its name. `name` is in lower case.
inline std::string original_model_name(std::string name) {
  constexpr std::string_view conversion = "faster-";
  const std::size_t start = name.rfind('/') + 1;
  if (name.substr(start).starts_with(conversion)) name.erase(0, start + conversion.size());
  if (name.ends_with("-ct2")) name.resize(name.size() - 4);
  for (const std::string_view prefix : {"whisper-", "distil-whisper-"}) {
    if (name.starts_with(prefix)) name.erase(prefix.find("whisper-"), 8);
  }
  return full_model_name(name);
}

}  // namespace troupe::speech
