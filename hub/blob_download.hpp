#pragma once

#include "hub/hub_client.hpp"
#include "hub/repository_cache.hpp"

namespace troupe::hub {

/// Puts `file` into its commit's snapshot, where it appears only once it is whole and has its
/// hash. It resumes an earlier download, and waits for one that another process has in hand.
void download_into_cache(HubClient& hub, const RemoteFile& file, const RepositoryCache& cache);

}  // namespace troupe::hub
