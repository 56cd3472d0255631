#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <boost/test/unit_test.hpp>
#include <csignal>
#include <future>

#include "hub/content_hash.hpp"
#include "tests/hub/hub_fixture.hpp"

namespace troupe::test {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

BOOST_FIXTURE_TEST_SUITE(blob_download, HubFixture)

BOOST_AUTO_TEST_CASE(knows_the_three_kinds_of_hash) {
  write_whole_file(scratch / "file", "hello\n");
  for (const char* hash : {"ce013625030ba8dba906f756967f9e9ca394464a",
                           "5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03",
                           "2cf8d83d9ee29543b34a87727421fdecb7e3f3a183d337639025de576db9ebb4"})
    BOOST_TEST(hub::has_hash(scratch / "file", hash, [] {}));
  BOOST_TEST(!hub::has_hash(scratch / "file", std::string(64, '0'), [] {}));
}

BOOST_AUTO_TEST_CASE(discards_a_download_with_the_wrong_hash) {
  tamper_with_weights([](const Request&, Reply& reply) { reply.body[99] = 'x'; });
  BOOST_TEST(fetch_fails({weights, "hash"}));
  for (const fs::path& path : {blob(), partial(), snapshot() / weights, ref})
    BOOST_TEST(!fs::exists(path), path);
}

BOOST_AUTO_TEST_CASE(starts_again_when_the_resumed_part_was_damaged) {
  write_whole_file(partial(), "damaged");
  BOOST_TEST(has_every_file(fetch()));
  BOOST_TEST(hub.download_starts(weights) == Starts({7, 0}));
}

BOOST_AUTO_TEST_CASE(starts_again_when_the_part_is_longer_than_the_file) {
  write_whole_file(partial(), hub.files[weights] + "more");
  BOOST_TEST(has_every_file(fetch()));
  BOOST_TEST(hub.download_starts(weights) == Starts{0});
}

BOOST_AUTO_TEST_CASE(only_checks_a_part_that_is_whole) {
  write_whole_file(partial(), hub.files[weights]);
  BOOST_TEST(has_every_file(fetch()));
  BOOST_TEST(hub.download_starts(weights).empty());
}

BOOST_AUTO_TEST_CASE(replaces_a_damaged_file_once_it_is_deleted) {
  fetch();
  write_whole_file(blob(), std::string(weights_size, 'x'));
  fs::remove(snapshot() / weights);
  BOOST_TEST(has_every_file(fetch()));
}

BOOST_AUTO_TEST_CASE(resumes_after_the_process_was_killed) {
  tamper_with_weights([](const Request& request, Reply& reply) {
    reply.stall = request.first_byte == 0;
    if (reply.stall) reply.body.resize(100'000);
  });
  const pid_t child = fork();
  BOOST_REQUIRE(child >= 0);
  if (child == 0) {
    try {
      fetch([](const DownloadProgress& progress) {
        return progress.bytes_done < 100'000 || raise(SIGKILL) != 0;
      });
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  BOOST_REQUIRE(WIFSIGNALED(status));
  BOOST_TEST(!fs::exists(ref));
  BOOST_TEST(!fs::exists(snapshot() / weights));

  BOOST_TEST(has_every_file(fetch()));
  BOOST_TEST(hub.download_starts(weights) == Starts({0, 100'000}));
}

BOOST_AUTO_TEST_CASE(names_a_failed_write_and_resumes_later) {
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit small{.rlim_cur = 100'000, .rlim_max = original.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const auto failed = fetch_fails({partial().native(), "File too large"});
  setrlimit(RLIMIT_FSIZE, &original);
  std::signal(SIGXFSZ, handler);
  BOOST_TEST(failed);

  BOOST_TEST(has_every_file(fetch()));
  BOOST_TEST(hub.download_starts(weights) == Starts({0, 100'000}));
}

BOOST_AUTO_TEST_CASE(two_at_once_download_each_file_once) {
  // The first holds the lock, with the weights whole but not yet in place, until the second waits.
  std::promise<void> second_waits;
  std::once_flag started;
  std::once_flag waiting;
  std::future<fs::path> second;
  const DownloadObserver watch_second = [&](const DownloadProgress& progress) {
    if (progress.bytes_done == weights_size)
      std::call_once(waiting, [&] { second_waits.set_value(); });
    return true;
  };
  const fs::path first = fetch([&](const DownloadProgress& progress) {
    if (progress.bytes_done == weights_size)
      std::call_once(started, [&] {
        second = std::async(std::launch::async, [&] { return fetch(watch_second); });
        BOOST_TEST((second_waits.get_future().wait_for(30s) == std::future_status::ready));
      });
    return true;
  });
  BOOST_TEST(second.get() == first);
  BOOST_TEST(has_every_file(first));
  for (const auto& file : hub.files) BOOST_TEST(hub.download_starts(file.first) == Starts{0});
}

BOOST_AUTO_TEST_CASE(a_wait_for_the_lock_is_limited_and_can_be_stopped) {
  const fs::path lock_file =
      settings.cache / ".locks/models--acme--whisper" / (hub.hash_of(weights) + ".lock");
  write_whole_file(lock_file, "");
  const Descriptor lock(open(lock_file.c_str(), O_RDWR));
  BOOST_REQUIRE(flock(lock.get(), LOCK_EX) == 0);

  BOOST_TEST(fails_with(ErrorCode::stopped, {"acme/whisper"}, [&] {
    fetch([](const DownloadProgress& progress) { return progress.bytes_total != weights_size; });
  }));
  settings.lock_timeout = 100ms;
  BOOST_TEST(fetch_fails({lock_file.native(), "another process"}));
  BOOST_TEST(hub.download_starts(weights).empty());
}

BOOST_AUTO_TEST_CASE(a_waiter_sees_pythons_download_grow_beside_an_abandoned_one) {
  const fs::path lock_file =
      settings.cache / ".locks/models--acme--whisper" / (hub.hash_of(weights) + ".lock");
  write_whole_file(lock_file, "");
  const Descriptor lock(open(lock_file.c_str(), O_RDWR));
  BOOST_REQUIRE(flock(lock.get(), LOCK_EX) == 0);
  const fs::path abandoned = blob().string() + ".0a0a0a0a.incomplete";
  write_whole_file(abandoned, std::string(9000, 'x'));
  fs::last_write_time(abandoned, fs::last_write_time(abandoned) - 1h);
  const fs::path growing = blob().string() + ".1b1b1b1b.incomplete";
  write_whole_file(growing, std::string(1000, 'x'));

  Starts seen;
  BOOST_TEST(fails_with(ErrorCode::stopped, {"acme/whisper"}, [&] {
    fetch([&](const DownloadProgress& progress) {
      if (progress.bytes_total != weights_size) return true;
      seen.push_back(progress.bytes_done);
      fs::resize_file(growing, progress.bytes_done + 1000);
      return seen.size() < 3;
    });
  }));
  BOOST_TEST(seen == Starts({1000, 2000, 3000}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
