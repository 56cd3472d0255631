#include <boost/test/unit_test.hpp>

#include "actors/environment.hpp"
#include "troupe/runtime.hpp"

namespace troupe::actors {
namespace {

/// Real threads, on a machine that claims so many cores.
struct ClaimedCores final : Executors {
  explicit ClaimedCores(int claimed) : count(claimed) {}

  std::shared_ptr<Executor> make(PoolSize size) override {
    pool_sizes.push_back(size.threads);
    return threads.make(size);
  }
  int cores() const override { return count; }
  std::chrono::steady_clock::time_point now() const override { return threads.now(); }
  void close(std::chrono::nanoseconds grace) override { threads.close(grace); }

  int count;
  std::vector<int> pool_sizes;
  ThreadExecutors threads;
};

BOOST_AUTO_TEST_CASE(readers_and_workers_follow_the_cores_unless_their_numbers_are_set) {
  const auto readers_and_workers = [](int cores, const RuntimeConfig& config) {
    const auto executors = std::make_shared<ClaimedCores>(cores);
    const Runtime runtime(Host{nullptr, executors}, config);
    return std::pair(executors->pool_sizes.at(0), executors->pool_sizes.at(1));
  };
  BOOST_TEST((readers_and_workers(24, {}) == std::pair(24, 24)));
  BOOST_TEST((readers_and_workers(1, {}) == std::pair(4, 2)));
  BOOST_TEST(
      (readers_and_workers(24, {.reader_threads = 3, .worker_threads = 1}) == std::pair(3, 1)));
}

}  // namespace
}  // namespace troupe::actors
