#pragma once

#include <filesystem>

#include "audio/loudness.hpp"
#include "audio/standardised_mel.hpp"
#include "models/parakeet/shape.hpp"

namespace troupe::speech {

/// Where transformers keeps a model's settings for its spectrogram, and where it did before 5.0.
inline constexpr const char* processor_file_name = "processor_config.json";
inline constexpr const char* preprocessor_file_name = "preprocessor_config.json";

/// Sound that stops at once after a word makes the model guess the next, so these zeros follow it.
inline constexpr int closing_silence = audio::samples_in(0.32);

struct ParakeetConfig {
  int frames_for(int samples) const { return shape.subsampling.frames_for(samples / mel.hop); }
  int frame_samples() const { return mel.hop * shape.subsampling.factor(); }

  parakeet::Shape shape;
  audio::StandardisedMel::Settings mel;
};

/// Throws an `Error` that names the file and the setting at fault.
ParakeetConfig read_parakeet_config(const std::filesystem::path& folder);

}  // namespace troupe::speech
