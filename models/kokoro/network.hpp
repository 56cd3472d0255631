#pragma once

#include "models/kokoro/decoder.hpp"
#include "models/kokoro/generator.hpp"
#include "models/kokoro/source.hpp"

namespace troupe::kokoro {

/// One line of phonemes on its way to sound.
struct Utterance {
  std::vector<std::int32_t> ids;  ///< With the padding at both ends.
  std::vector<float> style;       ///< Both vectors.
  float speed = 1;

  // From `Network::plan`:
  std::vector<int> durations;  ///< Of each id, in frames.
  Contours contours;

  /// Before `Network::step`, the caller sets it to the `source`'s spectra for those contours.
  /// After the last step it has the generator's, for `samples_of`.
  std::vector<float> spectra;

  int frames() const;

  // The network's own:
  int steps_done = 0;
  Tensor sound_style;
  Decoder::State decoder;
  Generator::State generator;
};

/// StyleTTS 2 with an iSTFTNet vocoder, as Kokoro has it. Each call works on one utterance, which
/// has thousands of rows for a second of speech, and so fills a device alone.
class Network {
 public:
  /// Throws `std::invalid_argument` for weights of another shape.
  explicit Network(const Loader& loader);

  int symbols() const { return prosody_.albert().symbols(); }
  int most_ids() const { return prosody_.albert().positions(); }
  /// The bytes that an utterance holds on the device between its steps, at most.
  std::size_t held_bytes(int frames) const;
  const HarmonicSource& source() const { return source_; }

  /// Finds the durations and, unless those add up to more than `most_frames`, the contours.
  void plan(Utterance& utterance, int most_frames) const;
  /// Does a few layers. Returns whether more are left.
  bool step(Utterance& utterance) const;

 private:
  Backend& backend_;
  ProsodyPredictor prosody_;
  TextEncoder text_encoder_;
  Decoder decoder_;
  HarmonicSource source_;
  Generator generator_;
};

}  // namespace troupe::kokoro
