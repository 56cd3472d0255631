#include "cpu/thread_pool.hpp"

#include <boost/test/unit_test.hpp>
#include <stdexcept>

namespace troupe::cpu {
namespace {

BOOST_AUTO_TEST_CASE(every_task_runs_once_in_every_round) {
  ThreadPool pool(4);
  for (int round = 0; round < 2000; ++round) {
    std::vector<int> runs(round % 9);
    pool.run(static_cast<int>(runs.size()), [&](int task) { ++runs[task]; });
    BOOST_TEST_REQUIRE(runs == std::vector<int>(runs.size(), 1));
  }
}

BOOST_AUTO_TEST_CASE(an_exception_reaches_the_caller_and_the_pool_lives_on) {
  ThreadPool pool(3);
  const auto fail_once = [](int task) {
    if (task == 5) throw std::range_error("five");
  };
  BOOST_CHECK_THROW(pool.run(20, fail_once), std::range_error);
  std::atomic<int> runs = 0;
  pool.run(20, [&](int) { ++runs; });
  BOOST_TEST(runs == 20);
}

}  // namespace
}  // namespace troupe::cpu
