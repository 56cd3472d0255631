#include "hub/pinned_file.hpp"

#include "hub/blob_download.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::hub {

std::filesystem::path fetch_pinned(const PinnedFile& file, const HubSettings& settings,
                                   const DownloadObserver& observer) {
  const RepositoryCache cache(settings.cache, file.repository);
  std::filesystem::path path = cache.snapshot(file.revision) / file.name;
  if (file_exists(path)) return path;
  if (settings.offline) throw_offline(file.repository, settings, file.name);
  try {
    HubClient hub(settings, file.repository, observer);
    download_into_cache(hub, {file.name, file.revision, file.sha256, file.size}, cache);
  } catch (const std::filesystem::filesystem_error& error) {
    throw_unstorable(file.repository, error);
  }
  return path;
}

}  // namespace troupe::hub
