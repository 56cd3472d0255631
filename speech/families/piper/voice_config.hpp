#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::speech {

/// What a voice's .onnx.json says.
struct VoiceConfig {
  std::filesystem::path file;
  std::string language;  ///< Such as "en_US"; the eSpeak voice if the file names none.
  std::string quality;   ///< May be empty.
  /// Empty for a voice that takes the letters of its text as phonemes.
  std::string espeak_voice;
  int sample_rate = 0;

  int speakers = 1;
  int default_speaker = 0;
  std::map<std::string, int, std::less<>> speaker_numbers;

  float noise_scale = 0.667F;
  float duration_noise_scale = 0.8F;
  float length_scale = 1;

  /// Runs of letters, such as "aɪ", that are one phoneme to this voice. Any other is one letter.
  std::vector<std::u32string> vowel_clusters;
  std::map<std::u32string, std::vector<std::u32string>> phoneme_replacements;
  /// Has the marks for start, end and padding: ^, $ and _.
  std::map<std::u32string, std::vector<std::int32_t>> phoneme_ids;

  /// For a name or a number, or the default if empty. Throws an `Error` that lists some.
  int speaker_number(std::string_view speaker) const;
};

/// Reads NAME.onnx.json beside `onnx_file`, or else NAME.json or the config.json that Piper's
/// training leaves. Throws an `Error` that names the file and the cause.
VoiceConfig read_voice_config(const std::filesystem::path& onnx_file);

}  // namespace troupe::speech
