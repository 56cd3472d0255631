#include "cli/download_progress.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

namespace troupe::cli {
namespace {

constexpr std::uint64_t megabyte = 1'000'000;
constexpr std::uint64_t large_file_bytes = 10 * megabyte;
/// A log gets a line for each tenth of a file, or for so many bytes if its size is unknown.
constexpr std::uint64_t bytes_between_lines = 100 * megabyte;

/// Several models may download at once.
struct Downloads {
  std::mutex mutex;
  std::map<std::string, std::uint64_t> logged_step_by_file;
};

void show_amount(const DownloadProgress& progress, std::uint64_t& logged_step, bool terminal,
                 Console& console) {
  const std::uint64_t done = progress.bytes_done;
  const std::uint64_t total = progress.bytes_total;
  if (std::max(done, total) < large_file_bytes) return;

  const std::string amount = std::to_string(done / megabyte) +
                             (total > 0 ? " of " + std::to_string(total / megabyte) : "") + " MB";
  const std::uint64_t step = total > 0 ? 10 * done / total : done / bytes_between_lines;
  if (std::exchange(logged_step, step) != step && !terminal)
    console.report(progress.file + ": " + amount);
  if (total == 0) {
    console.show_progress(std::nullopt, amount);
  } else if (done < total) {
    console.show_progress(static_cast<double>(done) / static_cast<double>(total), amount);
  } else {
    console.hide_progress();
  }
}

}  // namespace

DownloadObserver show_downloads(Console& console) {
  return [&console, terminal = Console::has_terminal(),
          downloads = std::make_shared<Downloads>()](const DownloadProgress& progress) {
    const std::scoped_lock lock(downloads->mutex);
    const auto [file, is_new] =
        downloads->logged_step_by_file.try_emplace(progress.model + '/' + progress.file);
    if (is_new && !progress.file.empty()) {
      console.hide_progress();
      console.report("downloading " + file->first);
    }
    if (!progress.notice.empty()) console.report(progress.model + ": " + progress.notice);
    show_amount(progress, file->second, terminal, console);
    return true;
  };
}

}  // namespace troupe::cli
