#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "troupe/speaker_networks.hpp"

// What the speaker networks are asked, and what they answer. All sound is mono, at 16 kHz, from -1
// to 1. Each request has one datum in its reply, which does not depend on the requests beside it.
namespace troupe::speech {

using troupe::speaker_network_kind;

/// Takes a `SpeakerWindow`, and gives `SpeakerActivity`.
inline constexpr const char* segmentation_model = "onnx-community/pyannote-segmentation-3.0";
// Any other model, such as `default_speaker_model`, takes a `VoiceClip` and gives a
// `VoiceEmbedding`.

struct SpeakerWindow {
  static constexpr std::size_t length = 160'000;

  std::vector<float> samples;  ///< At most `length`. Silence is added to fewer.
};

/// Who speaks in each frame of a window. Its three speakers' numbers mean nothing outside it.
struct SpeakerActivity {
  static constexpr int frames = 589;
  /// Frame n is centred on the sample `first_centre` + n x `frame_step`.
  static constexpr int frame_step = 270;
  static constexpr int first_centre = 495;
  /// For each class, a bit for each speaker who speaks in it.
  static constexpr std::array<std::uint8_t, 7> classes{0b000, 0b001, 0b010, 0b100,
                                                       0b011, 0b101, 0b110};

  std::vector<float> log_probabilities;  ///< Of each class, for each frame in turn.
};

/// The sound of one speaker. It may be several stretches, joined.
struct VoiceClip {
  static constexpr std::size_t least_samples = 1'600;
  static constexpr std::size_t most_samples = 480'000;

  std::vector<float> samples;
};

struct VoiceEmbedding {
  /// Of length 1, so the dot product of two is their cosine. CAM++ gives 192.
  std::vector<float> values;
};

}  // namespace troupe::speech
