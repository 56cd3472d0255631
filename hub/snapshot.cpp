#include "hub/snapshot.hpp"

#include <utility>

#include "hub/blob_download.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::hub {
namespace {

namespace fs = std::filesystem;

/// Completes the commit that the cache has begun, so that programs which share the cache keep
/// their files. Only if the hub cannot complete that one does the cache move to the newest.
fs::path download_snapshot(const std::string& repository, const FileList& files,
                           const RepositoryCache& cache, HubClient hub) try {
  const auto begun = cache.main_commit();
  if (begun && hub.look_up(*begun, files.key_file).file) {
    Snapshot snapshot(cache, *begun, &hub);
    if (!files.fetch(snapshot)) return snapshot.folder();
  }
  const auto newest = hub.look_up("main", files.key_file).file;
  if (!newest && !files.if_absent.empty()) throw_unavailable(files.if_absent);
  if (!newest)
    throw_unavailable("the hub has no model " + repository + " with a " + files.key_file +
                      ", and there is no folder of that name");
  Snapshot snapshot(cache, newest->commit, &hub);
  if (const auto missing = files.fetch(snapshot))
    throw_unavailable(repository + " has no " + *missing);
  // The ref is written last, so that it never leads to a snapshot that was left unfinished.
  cache.record_main_commit(newest->commit);
  return snapshot.folder();
} catch (const fs::filesystem_error& error) {
  throw_unstorable(repository, error);
}

}  // namespace

Snapshot::Snapshot(const RepositoryCache& cache, std::string commit, HubClient* hub)
    : cache_(cache), commit_(std::move(commit)), hub_(hub) {}

bool Snapshot::is_cached(const std::string& file) const { return file_exists(folder() / file); }

bool Snapshot::fetch(const std::string& file) {
  return is_cached(file) || (hub_ != nullptr && download(file).file);
}

void Snapshot::fetch_optional(const std::string& file) {
  if (cache_.known_absent(commit_, file) || is_cached(file)) return;
  if (hub_ == nullptr) {
    in_doubt_ = true;
  } else if (download(file).is_absent_for_good) {
    cache_.record_absent(commit_, file);
  }
}

Lookup Snapshot::download(const std::string& file) {
  Lookup found = hub_->look_up(commit_, file);
  if (found.file) download_into_cache(*hub_, *found.file, cache_);
  return found;
}

fs::path fetch_snapshot(const std::string& repository, const FileList& files, HubSettings settings,
                        const DownloadObserver& observer) {
  if (!is_repository_name(repository)) throw_unavailable(repository + " is not a hub name");
  const RepositoryCache cache(settings.cache, repository);

  std::optional<std::string> missing = files.key_file;
  fs::path cached_folder;
  if (const auto commit = cache.main_commit()) {
    Snapshot cached(cache, *commit, nullptr);
    missing = files.fetch(cached);
    cached_folder = cached.folder();
    if (!missing && (!cached.in_doubt() || settings.offline)) return cached_folder;
  }
  if (files.is_one_of_many) {
    for (const fs::path& folder : cache.snapshots()) {
      Snapshot older(cache, folder.filename().string(), nullptr);
      if (!files.fetch(older)) return folder;
    }
  }
  if (settings.offline) throw_offline(repository, settings, missing.value_or("files"));
  if (missing)
    return download_snapshot(repository, files, cache, HubClient(settings, repository, observer));

  // Only an optional file is in doubt, which must not keep a cached model from working.
  settings.max_attempts = 1;
  settings.rate_limit_timeout = {};
  try {
    return download_snapshot(repository, files, cache, HubClient(settings, repository, observer));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::stopped) throw;
    return cached_folder;
  }
}

}  // namespace troupe::hub
