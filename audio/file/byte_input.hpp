#pragma once

#include <string_view>

#include "audio/file/byte_source.hpp"

namespace troupe::audio {

/// Where the next of several joined files may start. A container can hold other files' headers,
/// so one of its own kind may be looked for earlier than the others.
struct NextFile {
  /// No file is this long, and the system would refuse to read there.
  static constexpr std::int64_t nowhere = std::int64_t{1} << 60;

  std::int64_t same_kind_from = nowhere;
  std::int64_t any_kind_from = nowhere;
};

/// One file within an input, which may be several files joined end to end but is usually just one.
/// Positions count from this file's start, and it ends at the signature of the next.
class ByteInput {
 public:
  /// Holds any Ogg page, and the Matroska clusters of a sound recording.
  static constexpr std::size_t tail_bytes = std::size_t{512} << 10;

  explicit ByteInput(const std::filesystem::path& path) : source_(path) {}
  explicit ByteInput(int descriptor) : source_(descriptor) {}
  explicit ByteInput(std::span<const char> bytes) : source_(bytes) {}

  /// Up to `count` bytes from the start, fewer only at the end. They stay unread.
  std::string_view peek(std::size_t count);
  /// All that `peek` has seen.
  std::string_view head() const { return head_; }
  /// The same from any position, which in a pipe must be near the latest.
  std::string bytes_at(std::int64_t position, std::size_t count);

  /// Call it before the first `read`, or the input goes on to the end of the source.
  void end_before(NextFile next);
  /// Starts anew after `count` bytes, or at the end if that comes first.
  void drop_front(std::int64_t count);
  /// Before the first `read`: copies a pipe into a temporary file.
  void make_seekable() { source_.make_seekable(start_); }

  /// Returns how many bytes were read; zero is the end.
  std::size_t read(std::span<char> bytes);
  std::int64_t position() const { return position_; }
  /// Only for a seekable input.
  void seek(std::int64_t position) { position_ = position; }
  bool seekable() const { return source_.seekable(); }
  /// Unknown for a pipe until the end has been seen.
  std::optional<std::int64_t> size();
  /// The same, with the files that follow.
  std::optional<std::int64_t> size_with_rest() const;
  /// The last `tail_bytes` bytes, once the size is known.
  std::string tail();

 private:
  std::size_t read_at(std::int64_t position, std::span<char> bytes);
  void search_on();

  ByteSource source_;
  std::int64_t start_ = 0;
  std::int64_t position_ = 0;
  std::string head_;
  NextFile next_;
  std::string_view own_signature_;
  /// The search for the next file's signature has come this far without finding one.
  std::int64_t searched_ = NextFile::nowhere;
  std::optional<std::int64_t> size_;
};

}  // namespace troupe::audio
