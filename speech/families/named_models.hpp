#pragma once

#include "speech/named_model.hpp"

namespace troupe::speech {

/// What every family has a name for, whether or not it is cached, and whatever else in the cache
/// one of them can load. It does not use the network.
std::vector<NamedModel> named_models();

/// In words, what can be had by names that are too many to list.
std::vector<std::string> unlisted_names();

// The parts of `named_models`, each from its own table.
std::vector<NamedModel> named_transcribers();
std::vector<NamedModel> named_voices();
std::vector<NamedModel> named_speaker_networks();
NamedModel named_vad_model();

}  // namespace troupe::speech
