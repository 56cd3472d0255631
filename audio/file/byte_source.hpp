#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"

namespace troupe::audio {

/// The bytes of a file, a pipe or memory. Every member throws `Error` if they cannot be read.
class ByteSource {
 public:
  /// The most that `make_seekable` copies to disk.
  static constexpr std::int64_t max_spool_bytes = std::int64_t{4} << 30;
  /// How far back a pipe can be read again. Up to twice as much is in memory.
  static constexpr std::size_t kept_bytes = std::size_t{2} << 20;

  explicit ByteSource(const std::filesystem::path& path);
  /// Starts at the descriptor's position, and leaves it open.
  explicit ByteSource(int descriptor);
  /// The bytes must outlive it.
  explicit ByteSource(std::span<const char> bytes);

  /// Returns how many bytes were read; zero is the end. On a pipe it waits only for the first byte.
  std::size_t read_at(std::int64_t position, std::span<char> bytes);
  /// False if a pipe's writer has paused before `position`.
  bool is_ready(std::int64_t position) const;
  /// Copies a pipe, from `position` on, into a temporary file that has no name.
  void make_seekable(std::int64_t position);
  bool seekable() const { return seekable_; }
  /// Unknown for a pipe until its end has been seen.
  std::optional<std::int64_t> size() const { return size_; }

 private:
  void inspect();
  std::size_t read_descriptor(std::int64_t position, std::span<char> bytes) const;
  void take_from_pipe();

  std::optional<std::string_view> memory_;
  Descriptor opened_;
  Descriptor spool_;
  int descriptor_ = -1;
  bool seekable_ = false;
  std::int64_t start_ = 0;
  std::optional<std::int64_t> size_;
  /// The latest bytes of a pipe, and how many it has given in all.
  std::string kept_;
  std::int64_t taken_ = 0;
  bool pipe_was_full_ = false;  // At the latest read.
};

}  // namespace troupe::audio
