#include "speech/live/options.hpp"

#include <algorithm>
#include <cmath>

#include "audio/live/turn_detector.hpp"

namespace troupe {

TranscriptionOptions speech::checked(TranscriptionOptions options) {
  constexpr std::size_t prompt_bytes_kept = 16384;  // Far more than a model's prompt tokens hold.
  if (std::isnan(options.temperature) || options.temperature < 0 || options.temperature > 1) {
    throw Error(ErrorCode::invalid_input, "the temperature must be from 0 to 1");
  }
  if (options.translate && options.no_translate)
    throw Error(ErrorCode::invalid_input, "translate and no_translate exclude each other");
  const bool names_language = !options.language.empty();
  options.language = language_code(options.language);
  for (std::string& language : options.candidate_languages) language = language_code(language);
  std::erase(options.candidate_languages, "");
  // "auto" asks for detection among all, whatever language the model's own settings name.
  if (names_language && options.language.empty() && options.candidate_languages.empty())
    options.candidate_languages = language_codes();
  options.prompt.erase(0,
                       options.prompt.size() - std::min(options.prompt.size(), prompt_bytes_kept));
  return options;
}

void check(const LiveOptions& options) {
  speech::checked(options.transcription);
  audio::TurnDetector().configure(options.turns);
}

}  // namespace troupe
