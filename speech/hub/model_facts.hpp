#pragma once

#include <string>
#include <vector>

// What can be told of a model from its name alone, before any of its files are read.
namespace troupe::speech {

struct ModelFacts {
  std::string source;                  ///< Where it comes from; a hub name if it has a slash.
  std::vector<std::string> languages;  ///< Empty if it knows them all.
};

ModelFacts facts_of_model(const std::string& name);
ModelFacts facts_of_voice(const std::string& name);

/// "openai/whisper-small" for "whisper-small" and "systran/faster-whisper-small", and so on. Any
/// other owner's model may be a fine-tune, and so keeps its name. `name` is in lower case.
std::string original_model_name(std::string name);

}  // namespace troupe::speech
