#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

// What the Hugging Face cache holds, and removing some of it. Nothing here uses the network.
namespace troupe::hub {

/// A model's files in one repository, at whichever commits the cache has them.
struct RepositoryPart {
  std::string repository;
  /// A file, a folder with a slash at its end, or empty for the whole repository.
  std::string place;
};

/// The name of each model repository that has a folder in the cache, sorted.
std::vector<std::string> cached_repositories(const std::filesystem::path& cache);

/// The files that hold the parts' bytes, each once. For a whole repository, those include
/// unfinished downloads.
std::vector<std::filesystem::path> cached_files(const std::filesystem::path& cache,
                                                std::span<const RepositoryPart> parts);

/// Throws an `Error` if a process is downloading into one of the parts' repositories, or if the
/// folder of one is a link, which `remove_cached` would have to follow.
void require_removable(const std::filesystem::path& cache, std::span<const RepositoryPart> parts);

/// Removes the parts' files, but no blob that another file still links to. A repository goes with
/// its last file. Returns the bytes freed. Throws `filesystem_error`, or as `require_removable`.
std::uint64_t remove_cached(const std::filesystem::path& cache,
                            std::span<const RepositoryPart> parts);

/// Removes a file, or a link but not its target. Returns the bytes freed, which are none if the
/// file has another name. Throws `filesystem_error`.
std::uint64_t remove_file(const std::filesystem::path& file);

}  // namespace troupe::hub
