#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "audio/live/window_plan.hpp"
#include "models/lockstep/shape.hpp"

namespace troupe::speech {

// The values of `model_type` in config.json.
inline constexpr std::string_view audio8_type = "audio8_asr_infinite";
inline constexpr std::string_view voxtral_type = "voxtral_realtime";

/// Throws an `Error` that names the file and the key at fault.
lockstep::Shape read_lockstep_shape(const std::filesystem::path& folder);

/// How a stream is fed to a model: its windows of sound, and the prompt that opens it.
struct Protocol {
  /// Throws an `Error` for a language that the model does not know. Empty is English for Audio8;
  /// Voxtral always detects it.
  Protocol(const lockstep::Shape& shape, const std::string& language);

  audio::WindowPlan windows;
  std::vector<int> prompt;
  int first_mel_centre = 0;  ///< In a window after the first.
};

}  // namespace troupe::speech
