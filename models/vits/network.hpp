#pragma once

#include "models/vits/durations.hpp"
#include "models/vits/flow.hpp"
#include "models/vits/text_encoder.hpp"
#include "models/vits/vocoder.hpp"

namespace troupe::vits {

/// Phonemes and the settings to speak them with. The sound depends on nothing else.
struct Input {
  std::vector<std::int32_t> ids;  ///< Not empty, and each less than the network's `symbols`.
  int speaker = 0;
  std::uint64_t seed = 0;
  float length_scale = 1;
  float noise_scale = 0;
  float duration_noise_scale = 0;
};

/// An input on its way through the network.
struct Utterance {
  Input input;

  compute::Tensor text;         ///< The text encoder's output, until `time` has used it.
  std::vector<float> prior;     ///< For each phoneme, its means and then its deviations.
  std::vector<int> frame_ends;  ///< The frame at which each phoneme ends.
  compute::Tensor latent;       ///< The flow's result for `latent_frames`.
  Span latent_frames;
  int frames_spoken = 0;
  int next_frames = 0;  ///< How many the next call of `speak` gives, if so many are left.

  int frames() const { return frame_ends.empty() ? 0 : frame_ends.back(); }
};

/// VITS, as Piper trains it. A batch goes through `encode`, `time`, and then `speak` until it has
/// no frames left. An utterance sounds the same in any batch, and in stretches of any length.
class Network {
 public:
  using Batch = std::span<Utterance* const>;

  /// A damaged voice could otherwise hold a phoneme for hours.
  static constexpr int most_frames_per_phoneme = 1000;

  explicit Network(const Loader& loader);

  int symbols() const { return encoder_.symbols(); }
  int speakers() const { return speakers_; }
  const Vocoder& vocoder() const { return vocoder_; }

  void encode(Batch batch) const;
  void time(Batch batch) const;
  /// The next stretch of each, from -1 to 1.
  std::vector<std::vector<float>> speak(Batch batch) const;

 private:
  void run_flow(Batch batch) const;

  compute::Backend& backend_;
  int speakers_;
  TextEncoder encoder_;
  DurationPredictor durations_;
  Flow flow_;
  Vocoder vocoder_;
};

}  // namespace troupe::vits
