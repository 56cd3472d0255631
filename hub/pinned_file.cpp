#include "hub/pinned_file.hpp"

#include "hub/blob_download.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::hub {
namespace {

/// `describe` gives the file's hash and size.
std::filesystem::path fetch_described(const FileOfCommit& file, const HubSettings& settings,
                                      const DownloadObserver& observer,
                                      const std::function<RemoteFile(HubClient&)>& describe) {
  std::filesystem::path path = file.path_in(settings);
  if (file_exists(path)) return path;
  if (settings.offline) throw_offline(file.repository, settings, file.name);
  try {
    HubClient hub(settings, file.repository, observer);
    download_into_cache(hub, describe(hub), RepositoryCache(settings.cache, file.repository));
  } catch (const std::filesystem::filesystem_error& error) {
    throw_unstorable(file.repository, error);
  }
  return path;
}

}  // namespace

std::filesystem::path FileOfCommit::path_in(const HubSettings& settings) const {
  return RepositoryCache(settings.cache, repository).snapshot(commit) / name;
}

std::filesystem::path PinnedFile::path_in(const HubSettings& settings) const {
  return FileOfCommit{repository, revision, name}.path_in(settings);
}

std::filesystem::path fetch_pinned(const PinnedFile& file, const HubSettings& settings,
                                   const DownloadObserver& observer) {
  return fetch_described(
      {file.repository, file.revision, file.name}, settings, observer,
      [&](HubClient&) { return RemoteFile{file.name, file.revision, file.sha256, file.size}; });
}

std::filesystem::path fetch_file_of_commit(const FileOfCommit& file, const HubSettings& settings,
                                           const DownloadObserver& observer) {
  return fetch_described(file, settings, observer, [&](HubClient& hub) {
    const auto found = hub.look_up(file.commit, file.name).file;
    if (!found || found->commit != file.commit)
      throw_unavailable(file.repository + " has no " + file.name + " in the commit " + file.commit);
    return *found;
  });
}

}  // namespace troupe::hub
