#include "speech/families/whisper/model_options.hpp"

#include <algorithm>

namespace troupe::speech {
namespace {

void require_ability(const WhisperConfig& config, const TranscriptionOptions& options) {
  const auto knows = [&](const std::string& code) {
    return config.multilingual() ? config.tokens.languages.contains(code) : code == "en";
  };
  // Of several candidates, it is enough that the model knows one.
  const auto& candidates = options.candidate_languages;
  const bool lacks_all = !candidates.empty() && std::ranges::none_of(candidates, knows);
  const std::string& language =
      options.language.empty() && lacks_all ? candidates.front() : options.language;
  if (config.multilingual()) {
    if (options.translate && !config.can_translate()) {
      throw Error(ErrorCode::invalid_input,
                  "this model does not translate: like turbo and the distilled models, it has a "
                  "shortened decoder that was trained only to transcribe; use one such as small or "
                  "large-v3");
    }
    if (language.empty() || knows(language)) return;
    throw Error(ErrorCode::invalid_input, "this model does not know " + language_name(language));
  }
  if (options.translate || (!language.empty() && !knows(language))) {
    throw Error(ErrorCode::invalid_input,
                "this model only transcribes English; use one without \".en\" in its name");
  }
}

}  // namespace

TranscriptionOptions options_for(const WhisperConfig& config, TranscriptionOptions options) {
  if (options.language.empty() && options.candidate_languages.empty())
    options.language = config.default_task.language;
  options.translate = options.translate || (config.default_task.translate && !options.no_translate);
  require_ability(config, options);
  if (!config.multilingual()) options.language = "en";
  return options;
}

}  // namespace troupe::speech
