#pragma once

#include "cli/console.hpp"
#include "troupe/models.hpp"

namespace troupe::cli {

/// Shows a bar on a terminal. A log gets a line for each file, and for each tenth of a large one.
/// Both get a line for each notice.
DownloadObserver show_downloads(Console& console);

}  // namespace troupe::cli
