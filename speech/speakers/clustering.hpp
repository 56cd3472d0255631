#pragma once

#include <optional>
#include <span>
#include <vector>

#include "speech/speakers/voices.hpp"
#include "troupe/diarization.hpp"

namespace troupe::speech {

/// Voices that are taken for one speaker's.
///
/// An embedding is the speaker's true one plus noise, of which a short clip has more. That lowers
/// its cosine with every other, so no one threshold would suit both short and long clips. Each is
/// therefore scaled up by what its length leads one to expect. The dot product of two clusters'
/// means then estimates the cosine of the true embeddings, however much of each has been heard.
class VoiceCluster {
 public:
  explicit VoiceCluster(const LocalVoice& voice);

  void absorb(const VoiceCluster& other);
  /// About 1 for one speaker, and under 0.5 for two. What any two voices on a telephone have in
  /// common does not count.
  float similarity(const VoiceCluster& other) const;
  float cosine(std::span<const float> embedding) const;

  double weight() const { return weight_; }
  double seconds_spoken() const { return seconds_spoken_; }

 private:
  std::vector<float> mean_;
  float length_ = 0;  // Of the mean.
  float narrowband_share_;
  double weight_;
  double seconds_spoken_;
};

/// Sets the `speaker` of every voice, as an index into the result. There are fewer than
/// `count.least` only if the voices are too few. Time and memory grow in proportion to the windows.
std::vector<VoiceCluster> cluster_voices(std::span<HeardWindow> windows, SpeakerCount count);

/// For each of `speakers`, which of `known` it is, if any. None is given twice.
std::vector<std::optional<std::size_t>> recognise(std::span<const VoiceCluster> speakers,
                                                  std::span<const VoiceCluster> known);

}  // namespace troupe::speech
