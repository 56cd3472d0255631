#include "speech/families/asr_table.hpp"

#include <array>

#include "speech/asr/adapter.hpp"
#include "speech/asr/model_files.hpp"
#include "speech/families/lockstep/family.hpp"
#include "speech/families/whisper/family.hpp"

namespace troupe {

speech::AsrFamilies speech::asr_families() {
  // It is never destroyed, since a load that was left behind may still read it at exit.
  static const auto* const table = new std::array{whisper_family(), lockstep_family()};
  return *table;
}

std::shared_ptr<Adapter> make_whisper_adapter(WhisperOptions options) {
  return speech::make_asr_adapter(speech::asr_families(), std::move(options));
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
  return speech::fetch_model(speech::asr_families(), model, observer);
}

}  // namespace troupe
