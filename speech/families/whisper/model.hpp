#pragma once

#include "hub/files/weight_files.hpp"
#include "speech/asr/family.hpp"
#include "speech/families/whisper/model_config.hpp"

namespace troupe::speech {

/// All that is read from a model's folder.
struct WhisperFiles {
  explicit WhisperFiles(const std::filesystem::path& folder);

  text::Tokenizer tokenizer;
  WhisperConfig config;
  hub::WeightFiles weights;
};

std::shared_ptr<StagedModel> load_whisper(AsrLoading loading);

}  // namespace troupe::speech
