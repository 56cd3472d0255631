#pragma once

#include "hub/hub_client.hpp"
#include "hub/repository_cache.hpp"

namespace troupe::hub {

/// Puts `file` into its commit's snapshot, where it appears only once it is whole and has its
/// hash. It resumes an earlier download, and waits for one that another process has in hand.
void download_into_cache(HubClient& hub, const RemoteFile& file, const RepositoryCache& cache);

/// For a download that is needed, and that `settings` forbid.
[[noreturn]] void throw_offline(const std::string& repository, const HubSettings& settings,
                                const std::string& missing);
/// For a failure to write to the cache.
[[noreturn]] void throw_unstorable(const std::string& repository,
                                   const std::filesystem::filesystem_error& error);

}  // namespace troupe::hub
