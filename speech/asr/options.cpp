#include "speech/asr/options.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "audio/live/turn_detector.hpp"
#include "base/ascii.hpp"
#include "speech/asr/keywords/list.hpp"
#include "text/chinese_script.hpp"

namespace troupe {
namespace {

/// Leaves codes in the place of names and tags, and a list in `candidate_languages`.
void read_languages(TranscriptionOptions& options) {
  bool names_auto = false;
  const auto code_of = [&](std::string_view tag) {
    names_auto = names_auto || base::lower_case(base::trimmed(tag)) == "auto";
    if (options.chinese_script == ChineseScript::as_first_heard)
      options.chinese_script = text::script_of_tag(tag).value_or(options.chinese_script);
    return language_code(tag);
  };
  std::vector<std::string>& candidates = options.candidate_languages;
  if (options.language.find(',') != std::string::npos) {
    std::istringstream list(std::exchange(options.language, ""));
    for (std::string tag; std::getline(list, tag, ',');) candidates.push_back(tag);
  }
  options.language = code_of(options.language);
  const bool detects_among_all = std::exchange(names_auto, false) && candidates.empty();
  for (std::string& tag : candidates) tag = code_of(tag);
  std::erase(candidates, "");
  // "auto" asks for detection among all, whatever language the model's own settings name.
  if (detects_among_all || names_auto) candidates = language_codes();
}

}  // namespace

TranscriptionOptions speech::checked(TranscriptionOptions options) {
  constexpr std::size_t prompt_bytes_kept = 16384;  // Far more than a model's prompt tokens hold.
  if (std::isnan(options.temperature) || options.temperature < 0 || options.temperature > 1) {
    throw Error(ErrorCode::invalid_input, "the temperature must be from 0 to 1");
  }
  if (options.translate && options.no_translate)
    throw Error(ErrorCode::invalid_input, "translate and no_translate exclude each other");
  read_languages(options);
  if (const auto listed = keywords_listed_in(options.prompt); options.guards && !listed.empty()) {
    options.keywords.insert(options.keywords.end(), listed.begin(), listed.end());
    options.prompt.clear();
  }
  options.keywords = checked_keywords(options.keywords);
  options.prompt.erase(0,
                       options.prompt.size() - std::min(options.prompt.size(), prompt_bytes_kept));
  return options;
}

void check(const LiveOptions& options) {
  speech::checked(options.transcription);
  audio::TurnDetector().configure(options.turns);
}

}  // namespace troupe
