#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "audio/resampler.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::audio {

/// Writes one stream that needs no seeking, the same wherever its input is cut.
class Encoder {
 public:
  /// `wanted_rate` is as in `SynthesisOptions`.
  Encoder(SoundFormat format, int input_rate, int wanted_rate);
  ~Encoder();

  /// Takes samples from -1 to 1, and returns the bytes that are ready.
  std::string push(std::span<const float> samples);
  /// Nothing may be pushed afterwards.
  std::string finish();

 private:
  class Compressor;

  void encode(const std::vector<float>& samples);

  SoundFormat format_;
  int rate_;
  Resampler resampler_;
  std::string ready_;
  std::unique_ptr<Compressor> compressor_;  // Null for a format that has none.
};

}  // namespace troupe::audio
