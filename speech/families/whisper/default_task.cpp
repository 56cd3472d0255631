#include "speech/families/whisper/default_task.hpp"

#include <algorithm>

#include "base/printable.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {
namespace {

namespace json = boost::json;

constexpr const char* forced_ids = "forced_decoder_ids";

/// The setting is a code, a name or a token: "de", "German" or "<|de|>".
std::string read_language(const hub::JsonSettings& generation, const SpecialTokens& tokens) {
  const std::string stated = generation.text("language");
  const bool is_token = stated.size() > 4 && stated.starts_with("<|") && stated.ends_with("|>");
  std::string language = is_token ? stated.substr(2, stated.size() - 4) : stated;
  if (tokens.languages.contains(language)) return language;  // Perhaps one that a fine-tune added.
  const std::string unknown = "language is \"" + base::printable(stated.substr(0, 80)) +
                              "\", which this model has no token for";
  try {
    language = language_code(language);
  } catch (const Error&) {
    generation.refuse(unknown);
  }
  const bool is_known =
      tokens.languages.empty() ? language == "en" : tokens.languages.contains(language);
  if (!language.empty() && !is_known) generation.refuse(unknown);
  return language;
}

bool read_translate(const hub::JsonSettings& generation, const SpecialTokens& tokens) {
  if (tokens.languages.empty()) generation.expect("task", "transcribe");
  const std::string task = generation.text("task");
  if (!task.empty() && task != "transcribe" && task != "translate")
    generation.refuse("task must be transcribe or translate");
  return task == "translate";
}

/// Pairs of a position and an id, where a null id leaves the choice to the model.
DefaultTask read_forced_ids(const hub::JsonSettings& file, const SpecialTokens& tokens) {
  DefaultTask task;
  for (const json::value& pair : file.list(forced_ids)) {
    if (!pair.is_array() || pair.get_array().size() != 2)
      file.refuse("each of forced_decoder_ids must be a position and an id");
    const json::value& forced = pair.get_array().back();
    if (forced.is_null()) continue;
    const int id = file.integer("each id in forced_decoder_ids", &forced, 0, text::max_token_ids);
    const auto language =
        std::ranges::find_if(tokens.languages, [&](const auto& each) { return each.second == id; });
    if (language != tokens.languages.end()) {
      task.language = language->first;
    } else if (id == tokens.translate) {
      task.translate = true;
    } else if (id != tokens.transcribe && id != tokens.no_timestamps && id != tokens.start) {
      file.refuse("forced_decoder_ids has " + std::to_string(id) +
                  ", but only a language, a task and <|notimestamps|> can be forced");
    }
  }
  return task;
}

}  // namespace

DefaultTask read_default_task(const hub::JsonSettings& generation, const hub::JsonSettings& config,
                              const SpecialTokens& tokens) {
  if (generation.find("language") != nullptr || generation.find("task") != nullptr)
    return {read_language(generation, tokens), read_translate(generation, tokens)};
  if (tokens.languages.empty()) return {};
  if (&generation != &config && generation.find(forced_ids) != nullptr)
    return read_forced_ids(generation, tokens);
  // The config.json of OpenAI's multilingual models forces English transcription, and fine-tunes
  // for any language inherit that, so it tells nothing.
  const DefaultTask task = read_forced_ids(config, tokens);
  return task.language == "en" && !task.translate ? DefaultTask() : task;
}

}  // namespace troupe::speech
