#include "speech/families/campplus/family.hpp"
#include "speech/families/pyannote/family.hpp"
#include "speech/speakers/network_adapter.hpp"

namespace troupe {

std::shared_ptr<Adapter> make_speaker_network_adapter(SpeakerNetworkOptions options) {
  return speech::make_network_adapter({speech::pyannote_family(), speech::campplus_family()},
                                      std::move(options));
}

}  // namespace troupe
