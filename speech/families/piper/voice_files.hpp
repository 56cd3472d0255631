#pragma once

#include <functional>

#include "speech/families/piper/voice_config.hpp"
#include "speech/tts/voice_source.hpp"

namespace troupe::speech {

/// A voice is an .onnx file with its settings beside it, a folder with one, or a name of the form
/// LANGUAGE_REGION-NAME-QUALITY in rhasspy/piper-voices.
VoiceSource piper_voices();

/// It throws an `Error` for a voice that is of no use.
using SettingsCheck = std::function<void(const VoiceConfig&)>;

/// The source's `fetch`, with one more check of the settings before the weights are downloaded.
std::filesystem::path fetch_piper_voice_if(const SettingsCheck& check, const std::string& voice,
                                           const DownloadObserver& observer);

}  // namespace troupe::speech
