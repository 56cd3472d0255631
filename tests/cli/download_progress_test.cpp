#include "cli/download_progress.hpp"

#include <fcntl.h>

#include <boost/test/unit_test.hpp>

#include "base/descriptor.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"

namespace troupe::test {
namespace {

/// What standard error gets for these reports when it is no terminal, as for a server's log.
std::string log_of(const std::vector<DownloadProgress>& reports) {
  const ScratchFolder folder;
  const Descriptor log(open((folder / "log").c_str(), O_WRONLY | O_CREAT, 0600));
  const Descriptor original(dup(STDERR_FILENO));
  dup2(log.get(), STDERR_FILENO);
  cli::Console console;
  const DownloadObserver observer = cli::show_downloads(console);
  for (const DownloadProgress& report : reports) observer(report);
  dup2(original.get(), STDERR_FILENO);
  return read_whole_file(folder / "log");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(download_progress)

BOOST_AUTO_TEST_CASE(a_notice_gets_a_line_even_for_a_small_file) {
  BOOST_TEST(log_of({{"a/b", "c"}, {"a/b", "c", 0, 0, "trying again in 56 s"}, {"a/b", "c"}}) ==
             "troupe: downloading a/b/c\ntroupe: a/b: trying again in 56 s\n");
}

BOOST_AUTO_TEST_CASE(a_file_of_unknown_size_is_seen_to_grow) {
  BOOST_TEST(log_of({{"a/b", "c", 50'000'000},
                     {"a/b", "c", 110'000'000},
                     {"a/b", "c", 120'000'000},
                     {"a/b", "c", 150'000'000, 150'000'000}}) ==
             "troupe: downloading a/b/c\ntroupe: c: 110 MB\ntroupe: c: 150 of 150 MB\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
