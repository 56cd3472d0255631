#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audio/file/container.hpp"
#include "audio/file/mono_mixer.hpp"
#include "audio/file/timeline.hpp"
#include "audio/resampler.hpp"

namespace troupe::audio {

/// Such as "7.1 s".
std::string in_seconds(double seconds);

/// Decodes one file into mono at `output_rate`, one frame at a time.
class Decoder {
 public:
  /// Throws `Error` if the input has no sound track that can be decoded.
  Decoder(ByteInput& input, const AVInputFormat& format, std::optional<int> only_channel,
          double earlier_silence, int output_rate);

  /// Appends a frame's samples, which may be none, or up to a second of a gap. Returns false
  /// after the last. Throws `Error` if damage leaves no sound at all.
  bool decode(std::vector<float>& samples);

  int channels() const { return codec_->ch_layout.nb_channels; }
  const Timeline& timeline() const { return timeline_; }
  std::int64_t bytes_read() const { return container_.bytes_read(); }
  std::optional<double> expected_seconds() const;
  /// Complete once `decode` has returned false.
  std::vector<std::string> warnings() const;

 private:
  bool receive_frame();
  void count_bad_packet();
  void place_frame(std::vector<float>& samples);
  void check_for_sound() const;
  /// The length in the header, if the sound ended well before it.
  std::optional<double> broken_promise() const;

  Container container_;
  Owned<AVCodecContext> codec_;
  Owned<AVPacket> packet_ = own(av_packet_alloc());
  Owned<AVFrame> frame_ = own(av_frame_alloc());
  MonoMixer mixer_;
  Timeline timeline_;
  int output_rate_;
  std::optional<Resampler> resampler_;
  /// `frame_` is waiting, behind this many samples of silence at its own rate.
  std::optional<std::int64_t> silence_before_frame_;
  bool input_ended_ = false;
  std::int64_t bad_packets_ = 0;
};

}  // namespace troupe::audio
