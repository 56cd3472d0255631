#include "cli/result_settings.hpp"

#include "base/digest/digest.hpp"
#include "base/json.hpp"
#include "cli/fingerprint.hpp"
#include "speech/asr/options.hpp"
#include "speech/families/asr_table.hpp"

namespace troupe::cli {
namespace {

Settings hashes_of_texts(const TranscriptionOptions& options) {
  Settings hashes;
  if (!options.prompt.empty()) hashes["prompt"] = Digest().add(options.prompt).hex();
  Digest keywords;
  for (const std::string& keyword : options.keywords) keywords.add(keyword + '\n');
  if (!options.keywords.empty()) hashes["keywords"] = keywords.hex();
  return hashes;
}

}  // namespace

Settings result_settings(const TranscribeCommand& command) {
  const TranscriptionOptions options = speech::checked(command.options);
  const std::string& model = command.config.model;
  const Precision precision = command.config.whisper.device.precision;
  const Padding padding = command.config.whisper.padding;
  std::string language = options.language;
  for (const std::string& code : options.candidate_languages) language += ' ' + code;
  if (options.candidate_languages == language_codes()) language = "auto";

  Settings settings{
      {"model", names_folder(model) ? hash_model_folder(model) : full_model_name(model)}};
  if (!language.empty()) settings["language"] = language;
  if (options.chinese_script != ChineseScript::as_first_heard) {
    settings["script"] =
        options.chinese_script == ChineseScript::simplified ? "simplified" : "traditional";
  }
  if (options.translate) settings["task"] = "translate";
  if (options.no_translate) settings["task"] = "transcribe";
  settings.merge(hashes_of_texts(options));
  if (options.temperature != 0) settings["temperature"] = base::Json(options.temperature).text();
  if (options.seed != 0) settings["seed"] = std::to_string(options.seed);
  if (!options.guards) settings["guards"] = "off";
  if (command.script) settings["aligned_text"] = Digest().add(*command.script).hex();
  if (command.splits_channels) settings["channels"] = "split";
  if (command.speakers) {
    const std::string& speaker_model = command.config.speaker_model;
    const std::string hash = hash_file(speaker_model);
    settings["speaker_model"] = hash.empty() ? speaker_model : hash;
    settings["speakers"] =
        std::to_string(command.speakers->least) + '-' + std::to_string(command.speakers->most);
  }
  if (precision != Precision::automatic)
    settings["precision"] = precision == Precision::int8 ? "int8" : "float32";
  if (padding != Padding::automatic)
    settings["padding"] = padding == Padding::thin ? "thin" : "full";
  return settings;
}

Settings with_cue_limits(Settings settings, const CueLimits& limits) {
  const auto add = [&](const char* name, auto member) {
    if (limits.*member != CueLimits().*member) settings[name] = base::Json(limits.*member).text();
  };
  add("line_width", &CueLimits::line_width);
  add("cue_lines", &CueLimits::cue_lines);
  add("min_cue_duration", &CueLimits::min_cue_duration);
  add("max_cue_duration", &CueLimits::max_cue_duration);
  add("reading_speed", &CueLimits::reading_speed);
  return settings;
}

bool satisfies(Settings stored, const Settings& wanted, const TranscribeCommand& command) {
  const auto models = speech::auto_models().behind(command.config.model);
  if (!command.names_model && std::ranges::count(models, stored["model"]) > 0)
    stored["model"] = wanted.at("model");
  return stored == wanted;
}

}  // namespace troupe::cli
