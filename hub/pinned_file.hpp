#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "hub/hub_settings.hpp"
#include "troupe/models.hpp"

namespace troupe::hub {

/// A file whose content is known beforehand, so that no server can put another in its place.
struct PinnedFile {
  std::string repository;
  std::string revision;
  std::string name;
  std::string sha256;
  std::uint64_t size = 0;

  std::string url(const HubSettings& settings) const {
    return settings.endpoint + "/" + repository + "/resolve/" + revision + "/" + name;
  }
  std::filesystem::path path_in(const HubSettings& settings) const;
};

/// Its path in the cache. If it is there already, the network is not used. Throws `Error`.
std::filesystem::path fetch_pinned(const PinnedFile& file, const HubSettings& settings,
                                   const DownloadObserver& observer);

/// A file of one commit, whose hash the hub tells. Its name must not lead out of its folder.
struct FileOfCommit {
  std::string repository;
  std::string commit;
  std::string name;

  /// Where the cache has it, or would.
  std::filesystem::path path_in(const HubSettings& settings) const;
};

/// As `fetch_pinned`.
std::filesystem::path fetch_file_of_commit(const FileOfCommit& file, const HubSettings& settings,
                                           const DownloadObserver& observer);

}  // namespace troupe::hub
