#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "audio/live/live_resampler.hpp"
#include "troupe/live.hpp"

namespace troupe::audio {

/// Turns pushed bytes into mono samples at 16 kHz, the same wherever the bytes are split.
class PcmDecoder {
 public:
  /// Throws `Error` if the rate or the number of channels is not supported.
  explicit PcmDecoder(PcmFormat format);

  /// Appends the samples that are ready, which are all but the last 4 ms at most. Throws `Error`
  /// for a float that is not finite.
  void push(std::span<const std::byte> bytes, std::vector<float>& output);
  /// Appends the rest. More may be pushed afterwards, and keeps its place in time.
  void flush(std::vector<float>& output) { resampler_.flush(output); }
  /// Without this, the bytes of a split sample are kept until the rest of them come.
  void drop_unfinished_sample() {
    frame_bytes_ = 0;
    sample_bits_ = 0;
    frame_sum_ = 0;
  }

 private:
  float value_of_sample() const;

  PcmFormat format_;
  int sample_bytes_;
  LiveResampler resampler_;
  std::vector<float> block_;
  int frame_bytes_ = 0;            // Received so far of a frame, which is one sample per channel.
  std::uint32_t sample_bits_ = 0;  // Each byte comes in at the top.
  double frame_sum_ = 0;
};

}  // namespace troupe::audio
