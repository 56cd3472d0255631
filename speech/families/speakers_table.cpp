#include "speech/families/campplus/family.hpp"
#include "speech/families/named_models.hpp"
#include "speech/families/pyannote/family.hpp"
#include "speech/speakers/network_adapter.hpp"
#include "speech/speakers/tasks.hpp"

namespace troupe {

std::shared_ptr<Adapter> make_speaker_network_adapter(SpeakerNetworkOptions options) {
  return speech::make_network_adapter({speech::pyannote_family(), speech::campplus_family()},
                                      std::move(options));
}

std::vector<std::filesystem::path> fetch_speaker_networks(const std::string& speaker_model,
                                                          const DownloadObserver& observer) {
  return {speech::pyannote_family().fetch(speech::segmentation_model, observer),
          speech::campplus_family().fetch(speaker_model, observer)};
}

std::vector<speech::NamedModel> speech::named_speaker_networks() {
  const auto named = [](const char* name, const hub::PinnedFile& file, bool is_offered) {
    return NamedModel{
        .kind = NamedModel::Kind::speakers,
        .names = {name, file.repository},
        .parts = {{file.repository, file.name}},
        .is_ready = hub::file_exists(file.path_in(hub::hub_settings_from_environment())),
        .is_offered = is_offered};
  };
  return {named(default_speaker_model, campplus_family().published, true),
          named("segmentation", pyannote_family().published, false)};
}

}  // namespace troupe
