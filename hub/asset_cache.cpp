#include "hub/asset_cache.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <iomanip>
#include <sstream>
#include <tuple>
#include <vector>

namespace troupe::hub {
namespace {

namespace fs = std::filesystem;

/// Each file counts as at least this large, so the limit in bytes also limits their number.
constexpr std::uintmax_t least_asset_bytes = 1 << 20;
/// A file can change again within one tick of its disk's clock and keep its stamp.
constexpr std::time_t coarsest_tick_seconds = 2;

struct stat status_of(int descriptor) {
  struct stat status = {};
  fstat(descriptor, &status);
  return status;
}

std::string hex_of(std::uint64_t hash) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::hex << std::setw(2 * sizeof hash) << std::setfill('0') << hash;
  return text.str();
}

std::string hash_whole(const ModelFile& file) {
  constexpr std::uint64_t bytes_at_once = 256 << 10;
  std::uint64_t hash = 0;
  std::vector<std::byte> block;
  for (std::uint64_t offset = 0; offset < file.size(); offset += block.size()) {
    block.resize(std::min(bytes_at_once, file.size() - offset));
    file.read(offset, block);
    hash = quick_hash(block, hash);
  }
  return hex_of(hash);
}

/// Writing past the process's limit on a file's size would raise a signal that ends it.
bool may_write(const fs::path& folder, std::uintmax_t bytes) {
  std::error_code error;
  rlimit limit{};
  return fs::space(folder, error).available / 2 >= bytes && !error &&
         getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

}  // namespace

Mapping AssetCache::map(const std::string& name) const {
  if (folder_.empty()) return {};
  const Descriptor file(open((folder_ / name).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.is_open()) return {};
  const auto size = static_cast<std::size_t>(status_of(file.get()).st_size);
  void* memory = mmap(nullptr, size, PROT_READ, MAP_SHARED | MAP_POPULATE, file.get(), 0);
  if (memory == MAP_FAILED) return {};
  futimens(file.get(), nullptr);  // Marks it as used.
  return {{memory, [size](void* mapped) { munmap(mapped, size); }}, size};
}

void AssetCache::write(const std::string& name, std::span<const std::string_view> parts) const {
  std::uintmax_t bytes = 0;
  for (const std::string_view part : parts) bytes += part.size();
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error || bytes > limit_bytes_ || !may_write(folder_, bytes)) return;
  make_room(bytes);

  std::string draft = folder_ / "draft-XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file.is_open()) return;
  // Whoever may read the folder may read the file, as with the models beside it.
  fchmod(file.get(), static_cast<mode_t>(fs::status(folder_, error).permissions()) & 0644);
  for (const std::string_view part : parts) {
    if (!error) error = write_all(file.get(), part);
  }
  if (!error) fs::rename(draft, folder_ / name, error);
  if (error) unlink(draft.c_str());
}

std::vector<fs::path> AssetCache::files() const {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; !error && entry != end;
       entry.increment(error)) {
    if (std::error_code gone; entry->is_regular_file(gone)) paths.push_back(entry->path());
  }
  return paths;
}

void AssetCache::make_room(std::uintmax_t bytes) const {
  std::error_code error;
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> by_use;
  for (const fs::path& path : files()) {
    const std::uintmax_t size = fs::file_size(path, error);
    if (!error)
      by_use.emplace_back(fs::last_write_time(path, error), std::max(size, least_asset_bytes),
                          path);
  }
  std::ranges::sort(by_use, std::greater());
  const auto an_hour_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (const auto& [used, size, path] : by_use) {
    const bool is_abandoned = path.filename().string().starts_with("draft-") && used < an_hour_ago;
    if (!is_abandoned) bytes += size;
    if (is_abandoned || bytes > limit_bytes_) fs::remove(path, error);
  }
}

std::string AssetCache::content_hash(const ModelFile& file) const {
  const std::string note = quick_hash_in_hex(stamp_of(file)) + ".hash";
  // The hash is followed by its own, so that a damaged note is not believed.
  const auto sealed = [](const std::string& hash) { return hash + " " + quick_hash_in_hex(hash); };
  const std::string noted(map(note).bytes().substr(0, 64));
  std::string hash = noted.substr(0, noted.find(' '));
  if (noted == sealed(hash)) return hash;

  const bool has_settled =
      std::time(nullptr) > status_of(file.descriptor()).st_ctim.tv_sec + coarsest_tick_seconds;
  hash = hash_whole(file);
  if (has_settled) write(note, std::array<std::string_view, 1>{sealed(hash)});
  return hash;
}

std::string asset_prefix(const ModelFile& file) {
  constexpr std::uint64_t samples = 64;
  std::vector<std::byte> sample(std::min<std::uint64_t>(file.size(), 256));
  std::uint64_t hash = file.size();
  for (std::uint64_t i = 1; i <= samples; ++i) {
    file.read((file.size() - sample.size()) * i / samples, sample);
    hash = quick_hash(sample, hash);
  }
  return hex_of(hash) + "-";
}

std::string stamp_of(const ModelFile& file) {
  const struct stat status = status_of(file.descriptor());
  return std::to_string(status.st_dev) + " " + std::to_string(status.st_ino) + " " +
         std::to_string(status.st_size) + " " + std::to_string(status.st_ctim.tv_sec) + " " +
         std::to_string(status.st_ctim.tv_nsec);
}

std::uint64_t quick_hash(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string quick_hash_in_hex(std::string_view text) {
  return hex_of(quick_hash(std::as_bytes(std::span(text))));
}

}  // namespace troupe::hub
