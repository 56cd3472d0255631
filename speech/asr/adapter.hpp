#pragma once

#include "speech/asr/auto/workflow.hpp"
#include "speech/asr/family.hpp"
#include "speech/vad/family.hpp"

namespace troupe::speech {

/// The adapter for `transcription_kind`, for models of these families. `pair` serves the default
/// model. Both must outlive the adapter. `vad` finds live turns.
std::shared_ptr<Adapter> make_asr_adapter(AsrFamilies families, const ModelPair& pair,
                                          const VadFamily& vad, WhisperOptions options);

/// Plans the model's memory, reserves it, and loads the model in `folder` onto `device`.
std::shared_ptr<StagedModel> load_asr_model(AsrFamilies families,
                                            const std::filesystem::path& folder,
                                            const Device& device, const WhisperOptions& options);

}  // namespace troupe::speech
