#pragma once

#include <cstdint>
#include <vector>

#include "speech/speakers/windows.hpp"

namespace troupe::speech {

/// A probability in 255ths, so that those of a long recording take little memory.
using Chance = std::uint8_t;
inline constexpr int certain = 255;

/// What one speaker says in one window, or the part of that between two pauses.
struct LocalVoice {
  int first_frame = 0;           ///< In its window.
  std::vector<Chance> activity;  ///< That they speak, in each frame from that one on.
  int speaker_in_window = 0;     ///< Which of the three that the segmentation tells apart.
  bool is_alone = false;         ///< Whether its clip is free of other voices.
  bool is_narrowband = false;    ///< Whether its clip has nothing above a telephone's band.
  double clip_seconds = 0;
  double own_seconds = 0;        ///< How long they speak alone in the window's own frames.
  std::vector<float> embedding;  ///< Of its clip.
  int speaker = 0;               ///< Its cluster, from 0.
};

struct HeardWindow {
  struct Frame {
    Chance speech = 0;
    Chance overlap = 0;
  };

  std::int64_t first_frame = 0;
  std::vector<Frame> frames;  ///< Those that lie within the recording.
  std::vector<LocalVoice> voices;
};

/// Six that are long enough to have been split from others, and a short one.
inline constexpr std::size_t most_voices_in_window = 7;

/// Finds a window's voices, which still lack embeddings, and adds a clip for each to `clips`.
HeardWindow hear_window(const RecordingWindow& window, const SpeakerActivity& activity,
                        std::vector<VoiceClip>& clips);

}  // namespace troupe::speech
