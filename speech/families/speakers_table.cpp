#include "speech/families/campplus/family.hpp"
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

}  // namespace troupe
