#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::hub {

/// Whether `name` has the form OWNER/NAME that the hub allows. Such a name is safe in a path.
bool is_repository_name(std::string_view name);

/// The repository whose folder in the cache has this name, if it is one of models.
std::optional<std::string> repository_in_folder(std::string folder);

/// One repository's place in the cache, laid out as Python's huggingface_hub has it. Nothing is
/// created until something is recorded; a failure to record throws `filesystem_error`.
class RepositoryCache {
 public:
  RepositoryCache(const std::filesystem::path& cache, const std::string& repository);

  const std::filesystem::path& folder() const { return root_; }
  const std::filesystem::path& locks_folder() const { return locks_; }
  std::filesystem::path blobs_folder() const { return root_ / "blobs"; }
  std::filesystem::path snapshots_folder() const { return root_ / "snapshots"; }

  std::filesystem::path blob(const std::string& hash) const { return blobs_folder() / hash; }
  std::filesystem::path lock(const std::string& hash) const { return locks_ / (hash + ".lock"); }
  std::filesystem::path snapshot(const std::string& commit) const {
    return snapshots_folder() / commit;
  }

  /// The folders of all commits that have one, sorted.
  std::vector<std::filesystem::path> snapshots() const;
  /// Whether the file is in the snapshot of any commit.
  bool has(const std::string& file) const;
  bool has_unfinished_download() const;

  std::optional<std::string> main_commit() const;
  void record_main_commit(const std::string& commit) const;

  /// Whether the hub has said that `commit` has no such file.
  bool known_absent(const std::string& commit, const std::string& file) const;
  void record_absent(const std::string& commit, const std::string& file) const;

  /// Makes a blob appear in a snapshot. The caller holds the blob's lock.
  void link(const std::string& commit, const std::string& file, const std::string& hash) const;

 private:
  std::filesystem::path root_;
  std::filesystem::path locks_;
};

}  // namespace troupe::hub
