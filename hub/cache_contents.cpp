#include "hub/cache_contents.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "hub/files/model_file.hpp"
#include "hub/repository_cache.hpp"

namespace troupe::hub {
namespace {

namespace fs = std::filesystem;

/// Files and links at any depth. Links to folders are not entered.
std::vector<fs::path> entries_under(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code gone;
    if (!fs::is_directory(entry->symlink_status(gone))) entries.push_back(entry->path());
  }
  return entries;
}

/// `entry` lies in one of the repository's snapshots.
bool lies_at(const std::string& place, const fs::path& entry, const RepositoryCache& repository) {
  const std::string from_commit = entry.lexically_relative(repository.snapshots_folder());
  const std::string name = from_commit.substr(from_commit.find('/') + 1);
  return place.empty() || (place.ends_with('/') ? name.starts_with(place) : name == place);
}

/// Empty for a link that leads nowhere.
fs::path target_of(const fs::path& entry) {
  std::error_code dangling;
  return fs::canonical(entry, dangling);
}

bool is_held(const fs::path& lock_file) {
  const Descriptor lock(open(lock_file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return lock.is_open() && flock(lock.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

std::uint64_t remove_repository(const RepositoryCache& repository) {
  std::uint64_t freed = 0;
  for (const fs::path& entry : entries_under(repository.folder())) freed += remove_file(entry);
  fs::remove_all(repository.folder());
  return freed;
}

std::uint64_t remove_place(const RepositoryCache& repository, const std::string& place) {
  std::vector<fs::path> doomed;
  std::set<fs::path> still_used;
  if (!fs::exists(repository.snapshots_folder())) return 0;
  // A folder that cannot be read may use the same blobs, so this throws before anything goes.
  for (const auto& entry : fs::recursive_directory_iterator(repository.snapshots_folder())) {
    if (fs::is_directory(entry.symlink_status())) continue;
    if (lies_at(place, entry, repository)) {
      doomed.push_back(entry);
    } else {
      still_used.insert(target_of(entry));
    }
  }
  if (doomed.empty()) return 0;
  if (still_used.empty() && !repository.has_unfinished_download())
    return remove_repository(repository);

  std::uint64_t freed = 0;
  const fs::path blobs = target_of(repository.blobs_folder());
  for (const fs::path& entry : doomed) {
    // The blob goes first, since without its link nothing would tell whose it was.
    const fs::path blob = target_of(entry);
    if (!blob.empty() && blob.parent_path() == blobs && !still_used.contains(blob))
      freed += remove_file(blob);
    freed += remove_file(entry);
    // The snapshot's own folder stays, since a ref may name it.
    std::error_code not_empty;
    fs::path folder = entry.parent_path();
    while (folder.parent_path() != repository.snapshots_folder() && fs::remove(folder, not_empty))
      folder = folder.parent_path();
  }
  return freed;
}

}  // namespace

std::vector<std::string> cached_repositories(const fs::path& cache) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(cache, error), end; !error && entry != end;
       entry.increment(error)) {
    if (auto name = repository_in_folder(entry->path().filename())) names.push_back(*name);
  }
  std::ranges::sort(names);
  return names;
}

std::vector<fs::path> cached_files(const fs::path& cache, std::span<const RepositoryPart> parts) {
  std::set<fs::path> files;
  for (const auto& [name, place] : parts) {
    const RepositoryCache repository(cache, name);
    for (const fs::path& entry : entries_under(repository.snapshots_folder())) {
      if (lies_at(place, entry, repository)) files.insert(target_of(entry));
    }
    if (!place.empty()) continue;
    for (const fs::path& blob : entries_under(repository.blobs_folder()))
      files.insert(target_of(blob));
  }
  std::erase_if(files, [](const fs::path& file) {
    std::error_code gone;
    return !fs::is_regular_file(file, gone);
  });
  return {files.begin(), files.end()};
}

void require_removable(const fs::path& cache, std::span<const RepositoryPart> parts) {
  for (const RepositoryPart& part : parts) {
    const RepositoryCache repository(cache, part.repository);
    for (const fs::path& folder :
         {repository.folder(), repository.blobs_folder(), repository.snapshots_folder()}) {
      if (std::error_code absent; fs::is_symlink(folder, absent))
        throw file_error(folder, "this is a link, and nothing is removed through one");
    }
    if (std::ranges::any_of(entries_under(repository.locks_folder()), is_held)) {
      throw Error(ErrorCode::model_unavailable, "another process is downloading from " +
                                                    part.repository +
                                                    "; try again when it has ended");
    }
  }
}

std::uint64_t remove_cached(const fs::path& cache, std::span<const RepositoryPart> parts) {
  require_removable(cache, parts);
  std::uint64_t freed = 0;
  for (const auto& [name, place] : parts) {
    const RepositoryCache repository(cache, name);
    freed += place.empty() ? remove_repository(repository) : remove_place(repository, place);
  }
  return freed;
}

std::uint64_t remove_file(const fs::path& file) {
  struct stat status = {};
  const bool is_last_name =
      lstat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1;
  return fs::remove(file) && is_last_name ? status.st_size : 0;
}

}  // namespace troupe::hub
