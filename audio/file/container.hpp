#pragma once

#include <optional>

#include "audio/file/byte_input.hpp"
#include "audio/file/ffmpeg.hpp"

namespace troupe::audio {

/// These formats may keep what is needed to read their samples after them.
bool needs_seeking(const AVInputFormat& format);

/// The packets of one sound track. FFmpeg is given these bytes and no way to open others.
class Container {
 public:
  /// Reads the header. Throws `Error` if there is no sound track.
  Container(ByteInput& input, const AVInputFormat& format);
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  ~Container() = default;

  /// The track that is marked as the default, or else the first.
  const AVStream& track() const { return *track_; }
  /// A broadcast may gain tracks on the way.
  int track_count() const;
  /// The track's length by the header.
  std::optional<double> promised_seconds() const;
  /// A guess at the length, for a header that gives none.
  std::optional<double> estimated_seconds(std::int64_t bit_rate) const;
  /// When the picture starts, if a packet of it has come by.
  std::optional<double> picture_start() const { return picture_start_; }

  /// Returns false at the end, or at damage that cannot be passed.
  bool read(AVPacket& packet);
  /// Whether the structure showed damage or a missing end. Complete once `read` is false.
  bool damaged() const { return damaged_; }
  /// Whether samples follow those that the header states, and the demuxer cannot be made to go on.
  bool left_samples_out() const { return left_samples_out_; }
  /// Whether the demuxer searched a long way past the last packet, and found no other.
  bool skipped_its_end() const;
  /// How far into the input the demuxer has come.
  std::int64_t bytes_read() const { return samples_end_.value_or(avio_tell(io_.get())); }

 private:
  static int read_bytes(void* self, std::uint8_t* bytes, int count) noexcept;
  static std::int64_t seek_bytes(void* self, std::int64_t offset, int whence) noexcept;

  void read_header(const AVInputFormat& format);
  void choose_track();
  void check_promised_size();
  void pass_over(const AVPacket& packet);
  bool is_cut_off() const;

  ByteInput& input_;
  Owned<AVIOContext> io_;
  Owned<AVFormatContext> format_;
  CallbackFailure read_failure_;
  const AVStream* track_ = nullptr;
  std::optional<std::int64_t> promised_size_;
  bool has_checked_size_ = false;
  /// Keeps the demuxer from skipping over whatever follows the samples.
  std::optional<std::int64_t> samples_end_;
  std::optional<double> picture_start_;
  std::int64_t last_packet_position_ = 0;
  bool damaged_ = false;
  bool left_samples_out_ = false;
};

}  // namespace troupe::audio
