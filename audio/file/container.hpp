#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "audio/file/byte_input.hpp"
#include "audio/file/ffmpeg.hpp"

namespace troupe::audio {

/// The packets of one sound track. FFmpeg is given these bytes and no way to open others.
class Container {
 public:
  /// Reads the header. Throws `Error` if there is no sound track.
  explicit Container(std::unique_ptr<ByteInput> input);
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  ~Container() = default;

  /// The track that is marked as the default, or else the first.
  const AVStream& track() const { return *track_; }
  int track_count() const { return track_count_; }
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

 private:
  static int read_bytes(void* self, std::uint8_t* bytes, int count) noexcept;
  static std::int64_t seek_bytes(void* self, std::int64_t offset, int whence) noexcept;

  void read_header(const AVInputFormat& format);
  void choose_track();
  void pass_over(const AVPacket& packet);
  bool is_cut_off() const;
  void rethrow_read_failure() const;

  std::unique_ptr<ByteInput> input_;
  Owned<AVIOContext> io_;
  Owned<AVFormatContext> format_;
  /// Exceptions cannot pass through FFmpeg's C frames, so they wait here.
  std::exception_ptr read_failure_;
  const AVStream* track_ = nullptr;
  int track_count_ = 0;
  std::optional<std::int64_t> promised_size_;
  std::optional<double> picture_start_;
  bool damaged_ = false;
};

}  // namespace troupe::audio
