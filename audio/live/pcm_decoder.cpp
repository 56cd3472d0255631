#include "audio/live/pcm_decoder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "audio/g711.hpp"
#include "troupe/error.hpp"

namespace troupe::audio {
namespace {

constexpr int max_channels = 8;
constexpr std::size_t bytes_at_once = 4096;  // So that a large push leaves no large buffer behind.

int sample_bytes(PcmFormat::Encoding encoding) {
  using enum PcmFormat::Encoding;
  if (encoding == pcm16) return 2;
  if (encoding == pcm24) return 3;
  return encoding == pcm32 || encoding == float32 ? 4 : 1;
}

}  // namespace

PcmDecoder::PcmDecoder(PcmFormat format)
    : format_(format), sample_bytes_(sample_bytes(format.encoding)), resampler_(format.rate) {
  if (format.channels < 1 || format.channels > max_channels) {
    throw Error(ErrorCode::invalid_input,
                "the sound has " + std::to_string(format.channels) + " channels, and not 1 to 8");
  }
}

float PcmDecoder::value_of_sample() const {
  using enum PcmFormat::Encoding;
  const auto code = static_cast<std::uint8_t>(sample_bits_ >> 24);
  if (format_.encoding == mu_law) return static_cast<float>(sample_of_mu_law(code)) * 0x1p-15F;
  if (format_.encoding == a_law) return static_cast<float>(sample_of_a_law(code)) * 0x1p-15F;
  if (format_.encoding != float32)
    return static_cast<float>(static_cast<std::int32_t>(sample_bits_)) * 0x1p-31F;
  const auto value = std::bit_cast<float>(sample_bits_);
  if (!std::isfinite(value))
    throw Error(ErrorCode::invalid_input, "a sample is not a finite number");
  return std::clamp(value, -1.0F, 1.0F);
}

void PcmDecoder::push(std::span<const std::byte> bytes, std::vector<float>& output) {
  for (std::size_t done = 0; done < bytes.size(); done += bytes_at_once) {
    block_.clear();
    for (const std::byte byte : bytes.subspan(done, std::min(bytes_at_once, bytes.size() - done))) {
      sample_bits_ = sample_bits_ >> 8 | std::to_integer<std::uint32_t>(byte) << 24;
      ++frame_bytes_;
      if (frame_bytes_ % sample_bytes_ != 0) continue;
      frame_sum_ += value_of_sample();
      sample_bits_ = 0;
      if (frame_bytes_ < format_.channels * sample_bytes_) continue;
      block_.push_back(static_cast<float>(frame_sum_ / format_.channels));
      frame_bytes_ = 0;
      frame_sum_ = 0;
    }
    resampler_.push(block_, output);
  }
}

}  // namespace troupe::audio
