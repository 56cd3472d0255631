#include "cli/fingerprint.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <ctime>
#include <set>

#include "base/descriptor.hpp"
#include "base/digest/digest.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_bytes = 16 << 10;
/// One block in 16 is read, which samples every matrix of even the smallest model.
constexpr std::size_t weight_gap_bytes = 15 * block_bytes;
/// The coarsest clock of a file system. A second change within one tick leaves the same times.
constexpr std::time_t tick_seconds = 2;

std::string hash_blocks(const fs::path& path, std::size_t gap_bytes) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  Digest hash;
  std::array<char, block_bytes> block{};
  for (off_t offset = 0;;) {
    const ssize_t got = pread(file.get(), block.data(), block.size(), offset);
    if (got <= 0) return got == 0 ? hash.hex() : "";
    hash.add(std::string_view(block.data(), got));
    offset += got + gap_bytes;
  }
}

/// The stamp includes the time of the last change of status, which no program can set back.
std::string stamp_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  if (std::time(nullptr) - status.st_ctim.tv_sec <= tick_seconds) return {};
  std::string stamp = std::to_string(status.st_ino) + ' ' + std::to_string(status.st_size);
  for (const timespec& time : {status.st_mtim, status.st_ctim})
    stamp += ' ' + std::to_string(time.tv_sec) + ':' + std::to_string(time.tv_nsec);
  return stamp;
}

}  // namespace

std::string hash_file(const fs::path& path) { return hash_blocks(path, 0); }

std::string hash_model_folder(const fs::path& folder) {
  const std::set<fs::path> files(fs::directory_iterator(folder), {});
  Digest hash;
  for (const fs::path& file : files) {
    const bool is_weights = file.extension() == ".safetensors";
    if (is_weights || file.extension() == ".json" || file.filename() == "merges.txt")
      hash.add(file.filename().native()).add(hash_blocks(file, is_weights ? weight_gap_bytes : 0));
  }
  return hash.hex();
}

Fingerprint take_fingerprint(const Input& input, const Fingerprint& known) {
  if (!input.size) return {};
  // The stamp is taken first, so that a change during the hashing shows in the next run.
  std::string stamp = stamp_of(input.name);
  if (!stamp.empty() && stamp == known.stamp && !known.sha256.empty()) return known;
  return {hash_file(input.name), std::move(stamp)};
}

}  // namespace troupe::cli
