#pragma once

#include "speech/asr/family.hpp"

namespace troupe::speech {

/// Every family that transcribes.
AsrFamilies asr_families();

/// The languages of a model, as far as its name tells.
std::vector<std::string> languages_by_name(const std::string& model);

/// The hub name for what another program calls one of our models. `model` is in lower case.
std::string original_model_name(std::string model);

}  // namespace troupe::speech
