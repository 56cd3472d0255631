#include "hub/download_log.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace troupe::hub {
namespace {

constexpr std::uint64_t megabyte = 1'000'000;
constexpr std::uint64_t large_file_bytes = 10 * megabyte;
/// In place of a tenth, for a file whose size is unknown.
constexpr std::uint64_t bytes_between_lines = 100 * megabyte;

struct LoggedSteps {
  std::mutex mutex;
  std::map<std::string, std::uint64_t> by_file;
};

}  // namespace

bool is_large(const DownloadProgress& progress) {
  return std::max(progress.bytes_done, progress.bytes_total) >= large_file_bytes;
}

std::string amount_of(const DownloadProgress& progress) {
  const std::uint64_t total = progress.bytes_total;
  return std::to_string(progress.bytes_done / megabyte) +
         (total > 0 ? " of " + std::to_string(total / megabyte) : "") + " MB";
}

DownloadObserver log_downloads(std::function<void(std::string)> log, bool with_amounts) {
  return [log = std::move(log), with_amounts,
          steps = std::make_shared<LoggedSteps>()](const DownloadProgress& progress) {
    const std::scoped_lock lock(steps->mutex);
    const auto [file, is_new] = steps->by_file.try_emplace(progress.model + '/' + progress.file);
    if (is_new && !progress.file.empty()) log("downloading " + file->first);
    if (!progress.notice.empty()) log(progress.model + ": " + progress.notice);
    if (!with_amounts || !is_large(progress)) return true;
    const std::uint64_t done = progress.bytes_done;
    const std::uint64_t step =
        progress.bytes_total > 0 ? 10 * done / progress.bytes_total : done / bytes_between_lines;
    if (std::exchange(file->second, step) != step) log(progress.file + ": " + amount_of(progress));
    return true;
  };
}

}  // namespace troupe::hub
