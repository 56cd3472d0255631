#include "cli/download_progress.hpp"

#include "hub/download_log.hpp"

namespace troupe::cli {
namespace {

void show_bar(const DownloadProgress& progress, Console& console) {
  const auto done = static_cast<double>(progress.bytes_done);
  const auto total = static_cast<double>(progress.bytes_total);
  if (total == 0) {
    console.show_progress(std::nullopt, hub::amount_of(progress));
  } else if (done < total) {
    console.show_progress(done / total, hub::amount_of(progress));
  } else {
    console.hide_progress();
  }
}

}  // namespace

DownloadObserver show_downloads(Console& console) {
  const auto report = [&console](const std::string& line) {
    console.hide_progress();
    console.report(line);
  };
  return [&console, log = hub::log_downloads(report, !Console::has_terminal())](
             const DownloadProgress& progress) {
    log(progress);
    if (hub::is_large(progress)) show_bar(progress, console);
    return true;
  };
}

}  // namespace troupe::cli
