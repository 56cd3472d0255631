#include "speech/families/asr_table.hpp"

#include <array>

#include "base/ascii.hpp"
#include "speech/asr/adapter.hpp"
#include "speech/asr/model_files.hpp"
#include "speech/asr/named_models.hpp"
#include "speech/asr/options.hpp"
#include "speech/families/lockstep/family.hpp"
#include "speech/families/named_models.hpp"
#include "speech/families/parakeet/family.hpp"
#include "speech/families/parakeet/languages.hpp"
#include "speech/families/silero/family.hpp"
#include "speech/families/whisper/family.hpp"
#include "speech/vad/detector.hpp"
#include "troupe/transcription.hpp"

namespace troupe {

speech::AsrFamilies speech::asr_families() {
  // It is never destroyed, since a load that was left behind may still read it at exit.
  static const auto* const table =
      new std::array{whisper_family(), parakeet_family(), lockstep_family()};
  return *table;
}

const speech::ModelPair& speech::auto_models() {
  static const auto* const pair = new ModelPair{
      troupe::full_model_name("parakeet"), parakeet_languages(), troupe::full_model_name("small")};
  return *pair;
}

std::string speech::model_to_load(const std::string& model, const TranscriptionOptions& options) {
  return model == default_model ? auto_models().needed_for(checked(options)) : model;
}

std::vector<std::string> speech::languages_by_name(const std::string& model) {
  for (const AsrFamily& family : asr_families()) {
    if (family.languages_by_name == nullptr) continue;
    if (auto codes = family.languages_by_name(base::lower_case(model)); !codes.empty())
      return codes;
  }
  return language_codes();
}

std::string speech::original_model_name(std::string model) {
  for (const AsrFamily& family : asr_families()) {
    if (family.own_name != nullptr) model = family.own_name(std::move(model));
  }
  return full_model_name(asr_families(), model);
}

std::vector<speech::NamedModel> speech::named_transcribers() {
  return named_models_of(asr_families());
}

speech::NamedModel speech::named_vad_model() {
  const VadFamily family = silero_family();
  const hub::RepositoryPart part{std::string(family.repository), std::string(family.file_name)};
  const hub::RepositoryCache cache(hub::hub_settings_from_environment().cache, part.repository);
  return {.kind = NamedModel::Kind::detector,
          .names = {std::string(family.short_name), part.repository},
          .parts = {part},
          .is_ready = cache.has(part.place)};
}

std::shared_ptr<Adapter> make_whisper_adapter(WhisperOptions options) {
  return speech::make_asr_adapter(speech::asr_families(), speech::auto_models(),
                                  speech::silero_family(), std::move(options));
}

std::string full_model_name(const std::string& model) {
  return speech::full_model_name(speech::asr_families(), model);
}

std::vector<std::string> short_model_names() {
  return speech::short_model_names(speech::asr_families());
}

bool names_folder(const std::string& model) {
  return speech::names_folder(speech::asr_families(), model);
}

std::filesystem::path fetch_model(const std::string& model, const DownloadObserver& observer) {
  std::vector<std::filesystem::path> folders;
  for (const std::string& name : speech::auto_models().behind(model))
    folders.push_back(speech::fetch_model(speech::asr_families(), name, observer));
  return folders.front();
}

std::filesystem::path fetch_vad_model(const std::string& model, const DownloadObserver& observer) {
  return speech::fetch_detector(speech::silero_family(), model, observer);
}

}  // namespace troupe
