#include <boost/test/unit_test.hpp>
#include <cstdlib>

#include "tests/simulation/random_run.hpp"

namespace troupe::simulation {
namespace {

std::uint64_t from_variable(const char* name, std::uint64_t otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoull(value) : otherwise;
}

/// The runs must reach the `endings` that they are meant to test, unless there are fewer than
/// usual.
void play_seeds(Mix mix, std::uint64_t usual_count, std::initializer_list<const char*> endings) {
  const std::uint64_t first = from_variable("FIRST_SEED", 0);
  const std::uint64_t count = from_variable("SEEDS", usual_count);
  Tally tally;
  for (std::uint64_t seed = first; seed < first + count; ++seed) play(seed, tally, mix);
  for (const auto& [ending, times] : tally) BOOST_TEST_MESSAGE(ending << ": " << times);
  if (count < usual_count) return;
  for (const char* ending : endings) BOOST_TEST(tally[ending] > 0, ending);
}

BOOST_AUTO_TEST_CASE(every_seed_keeps_every_promise) {
  play_seeds(
      Mix::plain, 1000,
      {"success", "cancelled", "its deadline", "a scripted exception", "max_models", "turn_limit",
       "slow_reader_grace", "was stopped", "the adapter failed", "the session failed",
       "the stage failed", "the device failed", "too often", "is lost", "no device is left",
       "success after a segment ran again", "segments that a node left", "where it ran alone"});
}

BOOST_AUTO_TEST_CASE(every_seed_keeps_every_promise_with_workflows) {
  play_seeds(
      Mix::with_workflows, 300,
      {"workflow: success", "workflow: cancelled", "workflow: its deadline",
       "workflow: a scripted exception", "workflow: was stopped", "workflow: the workflow failed",
       "workflow: the request failed", "workflow: is lost", "segments that a node left"});
}

BOOST_AUTO_TEST_CASE(a_seed_replays_exactly) {
  Tally tally;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const std::uint64_t digest = play(seed, tally);
    BOOST_TEST(play(seed, tally) == digest);
    BOOST_TEST(play(seed + 1, tally) != digest);
    BOOST_TEST(play(seed, tally, Mix::with_workflows) == play(seed, tally, Mix::with_workflows));
  }
}

}  // namespace
}  // namespace troupe::simulation
