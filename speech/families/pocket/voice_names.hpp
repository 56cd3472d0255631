#pragma once

#include "speech/tts/voice_source.hpp"

namespace troupe::speech {

/// A voice is named MODEL, VOICE or MODEL:VOICE. VOICE is a stored voice or the path of a
/// recording.
struct PocketVoiceName {
  explicit PocketVoiceName(const std::string& whole);

  std::string model;
  // At most one of these is not empty.
  std::string stored;
  std::string recording;
};

VoiceSource pocket_voices();

}  // namespace troupe::speech
