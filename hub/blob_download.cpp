#include "hub/blob_download.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "base/descriptor.hpp"
#include "hub/content_hash.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::hub {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// A blocking `flock` could be neither limited nor stopped, so a waiter looks this often.
constexpr std::chrono::milliseconds lock_check_interval{50};

[[noreturn]] void fail_with_errno(const fs::path& file) {
  throw fs::filesystem_error("write", file, {errno, std::generic_category()});
}

Descriptor open_or_create(const fs::path& file, int flags) {
  fs::create_directories(file.parent_path());
  Descriptor descriptor(open(file.c_str(), flags | O_CREAT | O_CLOEXEC, 0666));
  if (!descriptor.is_open()) fail_with_errno(file);
  return descriptor;
}

std::uint64_t size_or_zero(const fs::path& file) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(file, error);
  return error ? 0 : size;
}

/// A download in progress. It stays on disk after a failure, to be resumed.
class PartialFile final : public DownloadTarget {
 public:
  explicit PartialFile(fs::path path)
      : path_(std::move(path)),
        descriptor_(open_or_create(path_, O_WRONLY)),
        size_(fs::file_size(path_)) {}

  std::uint64_t size() const override { return size_; }

  void append(std::string_view bytes) override {
    lseek(descriptor_.get(), static_cast<off_t>(size_), SEEK_SET);
    if (write_all(descriptor_.get(), bytes)) fail_with_errno(path_);
    size_ += bytes.size();
  }

  void clear() override {
    if (ftruncate(descriptor_.get(), 0) != 0) fail_with_errno(path_);
    size_ = 0;
  }

  /// Syncs first, or a power cut could leave a blob that has its name and not its content.
  void move_to(const fs::path& blob) {
    if (fsync(descriptor_.get()) != 0) fail_with_errno(path_);
    fs::rename(path_, blob);
  }

 private:
  fs::path path_;
  Descriptor descriptor_;
  std::uint64_t size_;
};

/// The size of the download of `blob` that was written to last. Ours is HASH.incomplete, and
/// Python's is HASH.UUID.incomplete, of which a killed process may have left others.
std::uint64_t size_in_progress(const fs::path& blob) {
  const std::string prefix = blob.filename().string() + '.';
  std::pair<fs::file_time_type, std::uint64_t> newest{fs::file_time_type::min(), 0};
  std::error_code error;
  for (fs::directory_iterator entry(blob.parent_path(), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with(prefix) || !name.ends_with(".incomplete")) continue;
    std::error_code gone;
    newest = std::max(newest, {entry->last_write_time(gone), size_or_zero(entry->path())});
  }
  return newest.second;
}

/// The lock lasts as long as the descriptor, so a killed process leaves none behind. On a file
/// system without locks it goes ahead: the hash still guards the result.
Descriptor wait_for_lock(const HubClient& hub, const RemoteFile& file, const fs::path& lock_file,
                         const fs::path& blob) {
  Descriptor lock = open_or_create(lock_file, O_RDWR);
  std::uint64_t seen = 0;
  auto last_change = Clock::now();
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    const std::uint64_t size =
        std::min(size_in_progress(blob), file.size.value_or(max_download_bytes));
    if (size != seen) {
      seen = size;
      last_change = Clock::now();
    }
    if (Clock::now() - last_change > hub.settings().lock_timeout)
      throw file_error(lock_file, "another process holds this lock, and its download of " +
                                      file.name + " does not advance");
    hub.report(file, seen);
    std::this_thread::sleep_for(lock_check_interval);
  }
  return lock;
}

bool is_intact(const HubClient& hub, const RemoteFile& file, const fs::path& copy) {
  const std::uint64_t size = size_or_zero(copy);
  return file_exists(copy) && size == file.size.value_or(size) &&
         has_hash(copy, file.hash, [&] { hub.report(file, size); });
}

void download_blob(HubClient& hub, const RemoteFile& file, const fs::path& partial_path,
                   const fs::path& blob) {
  PartialFile partial(partial_path);
  const bool resumed = partial.size() > 0;
  hub.download(file, partial);
  bool intact = is_intact(hub, file, partial_path);
  if (!intact && resumed) {
    // The fault may lie in what the earlier run left.
    partial.clear();
    hub.download(file, partial);
    intact = is_intact(hub, file, partial_path);
  }
  if (!intact) {
    fs::remove(partial_path);
    throw file_error(file.name, "the download does not have the hash that it should have (" +
                                    file.hash + "), and was discarded");
  }
  partial.move_to(blob);
}

}  // namespace

void download_into_cache(HubClient& hub, const RemoteFile& file, const RepositoryCache& cache) {
  const fs::path blob = cache.blob(file.hash);
  const fs::path partial = blob.string() + ".incomplete";
  const Descriptor lock = wait_for_lock(hub, file, cache.lock(file.hash), blob);
  const fs::path entry = cache.snapshot(file.commit) / file.name;
  if (!file_exists(entry)) {
    // A blob that is there already is checked too: whoever deletes a damaged file from a
    // snapshot deletes only the link to it.
    if (!is_intact(hub, file, blob)) download_blob(hub, file, partial, blob);
    cache.link(file.commit, file.name, file.hash);
  }
  const std::uint64_t size = size_or_zero(entry);
  hub.report({.name = file.name, .size = size}, size);
}

void throw_offline(const std::string& repository, const HubSettings& settings,
                   const std::string& missing) {
  throw_unavailable("HF_HUB_OFFLINE forbids fetching " + repository + ", and the cache at " +
                    settings.cache.string() + " lacks its " + missing);
}

void throw_unstorable(const std::string& repository, const fs::filesystem_error& error) {
  throw_unavailable("cannot store " + repository + " at " + error.path1().string() + ": " +
                    error.code().message() + "; HF_HOME chooses another place");
}

}  // namespace troupe::hub
