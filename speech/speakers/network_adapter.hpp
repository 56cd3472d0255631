#pragma once

#include "speech/speakers/family.hpp"
#include "troupe/speaker_networks.hpp"

namespace troupe::speech {

/// The adapter for `speaker_network_kind`, with these networks.
std::shared_ptr<Adapter> make_network_adapter(const SpeakerFamilies& families,
                                              SpeakerNetworkOptions options);

}  // namespace troupe::speech
