#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::hub {

/// Whether `name` has the form OWNER/NAME that the hub allows. Such a name is safe in a path.
bool is_repository_name(std::string_view name);

/// One repository's place in the cache, laid out as Python's huggingface_hub has it. Nothing is
/// created until something is recorded; a failure to record throws `filesystem_error`.
class RepositoryCache {
 public:
  RepositoryCache(const std::filesystem::path& cache, const std::string& repository);

  std::filesystem::path blob(const std::string& hash) const { return root_ / "blobs" / hash; }
  std::filesystem::path lock(const std::string& hash) const { return locks_ / (hash + ".lock"); }
  std::filesystem::path snapshot(const std::string& commit) const {
    return root_ / "snapshots" / commit;
  }

  /// The folders of all commits that have one, sorted.
  std::vector<std::filesystem::path> snapshots() const;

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
