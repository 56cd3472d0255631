#pragma once

#include "speech/asr/auto/workflow.hpp"
#include "speech/asr/family.hpp"

namespace troupe::speech {

/// Every family that transcribes.
AsrFamilies asr_families();

/// Parakeet and whisper-small.
const ModelPair& auto_models();

/// What to load ahead of requests with these options, so that no model is fetched in vain.
std::string model_to_load(const std::string& model, const TranscriptionOptions& options);

/// The languages of a model, as far as its name tells.
std::vector<std::string> languages_by_name(const std::string& model);

/// The hub name for what another program calls one of our models. `model` is in lower case.
std::string original_model_name(std::string model);

}  // namespace troupe::speech
