#include "cli/download_progress.hpp"

namespace troupe::cli {
namespace {

constexpr std::uint64_t megabyte = 1'000'000;
constexpr std::uint64_t large_file_bytes = 10 * megabyte;

}  // namespace

DownloadObserver show_downloads(Console& console) {
  return [&console, terminal = Console::has_terminal(), last_file = std::string(),
          last_tenth = std::uint64_t{0}](const DownloadProgress& progress) mutable {
    const std::string file = progress.model + '/' + progress.file;
    if (file != last_file) {
      console.hide_progress();
      console.report("downloading " + file);
      last_file = file;
      last_tenth = 0;
    }
    if (progress.bytes_total < large_file_bytes) return true;

    const std::string amount = std::to_string(progress.bytes_done / megabyte) + " of " +
                               std::to_string(progress.bytes_total / megabyte) + " MB";
    const std::uint64_t tenth = 10 * progress.bytes_done / progress.bytes_total;
    if (!terminal && tenth != last_tenth) console.report(progress.file + ": " + amount);
    last_tenth = tenth;
    if (progress.bytes_done >= progress.bytes_total) {
      console.hide_progress();
    } else {
      console.show_progress(
          static_cast<double>(progress.bytes_done) / static_cast<double>(progress.bytes_total),
          amount);
    }
    return true;
  };
}

}  // namespace troupe::cli
