#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "hub/hub_client.hpp"
#include "hub/repository_cache.hpp"

namespace troupe::hub {

/// The files of one commit of a repository. File names must not lead out of its folder.
class Snapshot {
 public:
  /// With no `hub`, it has only what is in the cache.
  Snapshot(const RepositoryCache& cache, std::string commit, HubClient* hub);

  std::filesystem::path folder() const { return cache_.snapshot(commit_); }
  bool is_cached(const std::string& file) const;
  /// Downloads the file if it is not cached. False if it cannot be had.
  bool fetch(const std::string& file);
  /// The same for a file that a model may lack. If the hub says that it does, that is recorded, so
  /// it is asked once.
  void fetch_optional(const std::string& file);
  /// Whether an optional file is neither cached nor known to be absent.
  bool in_doubt() const { return in_doubt_; }

 private:
  Lookup download(const std::string& file);

  const RepositoryCache& cache_;
  std::string commit_;
  HubClient* hub_;
  bool in_doubt_ = false;
};

/// What one kind of model needs from its repository.
struct FileList {
  /// A file that every such model has. The hub's answer about it names the commit.
  std::string key_file;
  /// Fetches them all. Returns what is missing, in words, if something is.
  std::function<std::optional<std::string>(Snapshot&)> fetch;
  /// The error if the hub lacks the key file, where the repository is not what the user named.
  std::string if_absent;
  /// The repository holds many models. Each may then lie in the snapshot of another commit.
  bool is_one_of_many = false;
};

/// The folder of a snapshot that has all of `files`. If the cache has one, nothing is written and
/// the network is not used. Throws `Error`.
std::filesystem::path fetch_snapshot(const std::string& repository, const FileList& files,
                                     HubSettings settings, const DownloadObserver& observer);

}  // namespace troupe::hub
