#include "cli/known_names.hpp"

#include "base/suggestion.hpp"
#include "cli/model_store.hpp"
#include "cli/usage.hpp"
#include "hub/files/model_file.hpp"
#include "speech/families/named_models.hpp"
#include "troupe/diarization.hpp"
#include "troupe/models.hpp"
#include "troupe/transcription.hpp"

namespace troupe::cli {
namespace {

bool suits(const speech::NamedModel& model, std::string_view kind) {
  using enum speech::NamedModel::Kind;
  if (kind == model_value) return model.kind == transcriber;
  if (kind == voice_value) return model.kind == voice || model.kind == voice_network;
  return model.is_offered || model.kind == transcriber;
}

}  // namespace

std::vector<std::string> known_names(std::string_view kind) try {
  std::vector<std::string> names;
  const auto add = [&](const auto& more) { names.insert(names.end(), more.begin(), more.end()); };
  if (kind == language_value) add(language_codes());
  if (kind == speaker_model_value) names = {default_speaker_model};
  if (kind == detector_value) names = {default_vad_model, no_model};
  if (kind == model_value || kind == fetchable_value) names.emplace_back(default_model);
  if (kind == model_value || kind == fetchable_value || kind == voice_value) {
    for (const speech::NamedModel& model : speech::named_models()) {
      if (!suits(model, kind)) continue;
      // Only a speech model is also fetched by the name of its repository.
      if (model.kind == speech::NamedModel::Kind::transcriber) {
        add(model.names);
      } else {
        names.push_back(model.names.front());
      }
    }
  }
  if (kind == cached_value) {
    const ModelStore store;
    for (const StoredModel& stored : store.models()) {
      if (stored.is_cached()) names.push_back(stored.name());
    }
    names.emplace_back(packed_weights_name);
  }
  return names;
} catch (const Error&) {
  return {};  // There is no home folder, and so no cache.
}

std::string suggestion_for(const std::string& name, std::string_view kind) {
  return hub::file_exists(name) ? "" : base::suggestion(name, known_names(kind));
}

std::string suggestion_after(std::string_view message, const Config& config) {
  for (const auto& [name, kind] : {std::pair{config.model, model_value},
                                   {config.voice, voice_value},
                                   {config.speaker_model, speaker_model_value},
                                   {config.whisper.vad_model, detector_value}}) {
    if (name.empty() || message.find(name) == std::string_view::npos) continue;
    if (std::string ending = suggestion_for(name, kind); !ending.empty()) return ending;
  }
  return "";
}

}  // namespace troupe::cli
