#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <string>

#include "base/descriptor.hpp"
#include "troupe/error.hpp"

namespace troupe::hub {

/// The error for any model file that cannot be used: "FILE: CAUSE".
Error file_error(const std::filesystem::path& file, const std::string& cause);

/// False also where the answer cannot be had, as in a folder that may not be searched.
bool file_exists(const std::filesystem::path& file);

/// A regular file, open for reading from any number of threads. Failures throw `file_error`.
class ModelFile {
 public:
  explicit ModelFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const { return size_; }
  int descriptor() const { return descriptor_.get(); }
  /// Fills all of `bytes`.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  std::string read_text(std::uint64_t offset, std::size_t length) const;

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
  std::uint64_t size_ = 0;
};

/// The path of every `ModelFile` that `action` opens on this thread.
std::set<std::filesystem::path> files_opened_by(const std::function<void()>& action);

/// Far above the 4 MB of the largest Whisper tokenizer, and small enough to parse in memory.
inline constexpr std::size_t max_text_file_bytes = std::size_t{32} << 20;

/// A whole file of at most `max_text_file_bytes`, without its byte-order mark.
std::string read_text_file(const std::filesystem::path& path);

}  // namespace troupe::hub
