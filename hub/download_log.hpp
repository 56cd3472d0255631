#pragma once

#include "troupe/models.hpp"

namespace troupe::hub {

/// Whether a file is worth showing the progress of.
bool is_large(const DownloadProgress& progress);
/// Such as "250 of 2500 MB".
std::string amount_of(const DownloadProgress& progress);

/// Gives `log` a line for each file that starts and for each notice. `with_amounts` adds one for
/// each tenth of a large file. Several models may download at once, and `log` gets one call at a
/// time.
DownloadObserver log_downloads(std::function<void(std::string)> log, bool with_amounts = true);

}  // namespace troupe::hub
