#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace troupe::audio {

/// The bytes of a file or a pipe. Every member throws `Error` if the system cannot read them.
class ByteInput {
 public:
  /// The most that `make_seekable` copies to disk.
  static constexpr std::int64_t max_spool_bytes = std::int64_t{4} << 30;
  /// Holds any Ogg page, and the Matroska clusters of a sound recording.
  static constexpr std::size_t tail_bytes = std::size_t{512} << 10;

  explicit ByteInput(const std::filesystem::path& path);
  /// Starts at the descriptor's position, and leaves it open.
  explicit ByteInput(int descriptor);

  /// Up to `count` bytes from the start, fewer only at the end. They stay unread.
  std::string_view peek(std::size_t count);
  /// All that `peek` has seen.
  std::string_view head() const { return head_; }
  /// Before the first `read`: forgets `count` bytes, so that the input starts after them.
  void drop_front(std::size_t count);
  /// Before the first `read`: copies a pipe into a temporary file that has no name.
  void make_seekable();

  /// Returns how many bytes were read; zero is the end.
  std::size_t read(std::span<char> bytes);
  /// Only for a seekable input.
  void seek(std::int64_t position) { position_ = position; }
  bool seekable() const { return seekable_; }
  /// Unknown for a pipe until its end has been seen.
  std::optional<std::int64_t> size() const { return size_; }
  /// At least the last `tail_bytes` bytes, once the size is known.
  std::string tail();

 private:
  /// Closes a descriptor that this input opened.
  struct Closer {
    int descriptor = -1;

    Closer() = default;
    Closer(const Closer&) = delete;
    Closer& operator=(const Closer&) = delete;
    ~Closer();
  };

  void inspect();
  /// A pipe has only one place to read at, and `position` must be that.
  std::size_t read_at(std::int64_t position, std::span<char> bytes);

  Closer opened_;
  Closer spool_;
  int descriptor_ = -1;
  bool seekable_ = false;
  std::int64_t start_ = 0;
  std::int64_t position_ = 0;
  std::optional<std::int64_t> size_;
  std::string head_;
  std::string pipe_tail_;
};

}  // namespace troupe::audio
