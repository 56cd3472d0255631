#pragma once

#include "hub/files/json_settings.hpp"
#include "speech/families/whisper/model_config.hpp"

namespace troupe::speech {

/// As transformers reads them: `language` and `task` from the generation config; if it has neither,
/// its `forced_decoder_ids`, or else those of config.json. Throws an `Error` that names the file
/// and a setting that cannot be obeyed.
DefaultTask read_default_task(const hub::JsonSettings& generation, const hub::JsonSettings& config,
                              const SpecialTokens& tokens);

}  // namespace troupe::speech
