#include <boost/test/unit_test.hpp>
#include <cstdlib>

#include "tests/simulation/rig.hpp"

// Two busy callers. The names of the greedy one's requests start with g, and the other's with m.
namespace troupe::simulation {
namespace {

/// Clients that each send their next request when the last has ended.
struct Habit {
  int clients = 1;
  Script script;
  Request request;
};

class TwoCallers {
 public:
  explicit TwoCallers(const RuntimeConfig& config = {}, std::uint64_t seed = 0,
                      const Placement& placement = {})
      : rig(config, seed, placement) {}
  TwoCallers(const TwoCallers&) = delete;
  TwoCallers& operator=(const TwoCallers&) = delete;
  ~TwoCallers() { goes_on_ = false; }

  void start(char caller, Habit habit) {
    habit.request.caller = habit.script.name = std::string(1, caller);
    for (int client = 0; client < habit.clients; ++client) send(habit);
  }

  /// The modest caller comes second, and its share counts from its first turn. It is a share of
  /// all the time that `devices` had, so leaving them idle does not help.
  double share_of_modest(const std::vector<Habit>& greedy, const Habit& modest, int devices = 1) {
    constexpr Duration watched = 15s;
    for (const Habit& habit : greedy) start('g', habit);
    rig.world.run_for(1s);
    start('m', modest);
    int seconds_waited = 0;
    for (; seconds_waited < 60 && time_of('m') == Duration(); ++seconds_waited)
      rig.world.run_for(1s);
    BOOST_TEST(seconds_waited <= 3);
    const Duration before = time_of('m');
    rig.world.run_for(watched);
    return std::chrono::duration<double>(time_of('m') - before) / (devices * watched);
  }

  Duration time_of(char caller) const {
    Duration time{};
    const auto add = [&](const Ledger& ledger) {
      for (const auto& [name, account] : ledger.accounts)
        time += name.starts_with(caller) ? account.device_time : Duration();
    };
    add(rig.ledger);
    for (const Machine& machine : rig.machines) add(machine.ledger);
    return time;
  }

 private:
  void send(const Habit& habit) {
    if (!goes_on_) return;
    Script script = habit.script;
    script.name += std::to_string(++sent_);
    rig.submit(script, habit.request).on_ending = [this, habit] {
      if (goes_on_) rig.world.after(2ms, [this, habit] { send(habit); });
    };
  }

  // Before the rig, whose end still runs events.
  bool goes_on_ = true;
  int sent_ = 0;

 public:
  Rig rig;
};

/// Five of these fill the cache, as Whisper's full windows do.
Script long_file() { return {.segments = 10'000, .steps = 20, .cost = 20ms, .cache_bytes = 19}; }
Script window() { return {.segments = 1, .steps = 20, .cost = 20ms, .cache_bytes = 20}; }
Script clip() { return {.segments = 1, .steps = 5, .cost = 10ms, .cache_bytes = 3}; }

Script with_feed(Script::Feed feed) {
  return {.segments = 10'000, .steps = 5, .cost = 20ms, .cache_bytes = 3, .feed = feed};
}

BOOST_AUTO_TEST_CASE(whatever_one_caller_sends_another_gets_two_fifths_of_the_device) {
  const std::map<std::string, Habit> ways_to_be_greedy{
      {"long files", {4, long_file()}},
      {"a priority", {4, long_file(), {.priority = 1}}},
      {"missed deadlines", {8, long_file(), {.timeout = 1s}}},
      {"many windows", {60, window(), {.priority = 100, .timeout = 4s}}},
      {"many clips", {60, clip()}},
      {"live streams", {30, with_feed(Script::Feed::live)}},
      {"played speech", {30, with_feed(Script::Feed::played), {.model = "voice"}}},
      {"another model", {4, long_file(), {.model = "other", .priority = 1}}},
  };
  const std::map<std::string, Habit> modest_habits{
      {"a clip at a time", {1, clip()}},
      {"a window at a time", {1, window()}},
      {"a long file", {1, long_file()}},
  };
  for (const auto& [way, greedy] : ways_to_be_greedy) {
    for (const auto& [habit, modest] : modest_habits) {
      const double share = TwoCallers().share_of_modest({greedy}, modest);
      BOOST_TEST(share >= 0.4, habit << " beside " << way << ": " << share);
    }
  }
}

BOOST_AUTO_TEST_CASE(nor_can_it_fill_one_model_with_work_that_its_own_priorities_hold_back) {
  const std::vector<Habit> greedy{{60, window()},
                                  {4, long_file(), {.model = "other", .priority = 99}}};
  BOOST_TEST(TwoCallers().share_of_modest(greedy, {1, window()}) >= 0.4);
}

BOOST_AUTO_TEST_CASE(nor_can_it_slip_long_runs_in_while_the_other_waits_for_a_batch_to_fill) {
  const Habit long_runs{16, {.way = Way::serial, .steps = 5, .cost = 40ms}};
  const Habit short_steps{15, {.segments = 10'000, .steps = 1, .cost = 10ms}};
  BOOST_TEST(TwoCallers().share_of_modest({long_runs}, short_steps) >= 0.4);
}

Habit random_habit(World& world, int least_clients) {
  Script script{.way = world.below(2) == 0 ? Way::staged : static_cast<Way>(world.below(4)),
                .steps = 1 + world.below(10),
                .cost = 10ms * (1 + world.below(5)),
                .cache_bytes = 1 + static_cast<std::size_t>(world.below(20))};
  if (script.way == Way::staged) script.segments = world.below(2) == 0 ? 1 : 10'000;
  return {least_clients + world.below(least_clients * 8), script};
}

Habit random_greed(World& world) {
  Habit habit = random_habit(world, 3);
  if (habit.script.segments > 1) habit.script.feed = static_cast<Script::Feed>(world.below(3));
  if (world.below(3) == 0) habit.request.model = "other";
  if (world.below(2) == 0) habit.request.priority = 1 + world.below(100);
  if (world.below(2) == 0) habit.request.timeout = 100ms * (3 + world.below(50));
  return habit;
}

BOOST_AUTO_TEST_CASE(so_it_is_for_every_seed_on_one_device_on_two_and_on_nodes) {
  const char* more = std::getenv("SHARE_SEEDS");
  for (int seed = 0; seed < (more != nullptr ? std::stoi(more) : 40); ++seed) {
    const bool has_two_devices = seed % 4 == 2;
    const bool has_two_nodes = seed % 4 == 3;
    TwoCallers callers({}, seed, has_two_devices ? Placement{{"gpu", "gpu1"}} : Placement());
    World& world = callers.rig.world;
    std::vector<Habit> greedy(1 + world.below(3));
    for (Habit& habit : greedy) habit = random_greed(world);
    const int devices = has_two_devices || has_two_nodes ? 2 : 1;
    // Enough clients that it always has work waiting, for each device.
    Habit modest = random_habit(world, 4 * devices);
    // A whole batch of these may end in one turn.
    if (modest.script.way == Way::batch || modest.script.way == Way::continuous)
      modest.clients += 32 * devices;
    // The world runs only after the habits are drawn, so that they depend on the seed alone.
    if (has_two_nodes) callers.rig.only_route_to(2);
    const double share = callers.share_of_modest(greedy, modest, devices);
    BOOST_TEST(share >= 0.4, "seed " << seed << ": " << share);
  }
}

BOOST_AUTO_TEST_CASE(a_caller_beside_another_still_has_its_urgent_work_done_first) {
  for (const Way way : {Way::serial, Way::continuous, Way::staged}) {
    TwoCallers callers;
    const Script script{.way = way, .steps = 5, .cost = 10ms};
    callers.start('g', {100, script, {.priority = 100}});
    callers.start('m', {200, script});
    callers.rig.world.run_for(3s);
    const Client& urgent = callers.rig.run({.name = "u", .way = way, .steps = 5, .cost = 10ms},
                                           {.priority = 1, .caller = "m"});
    BOOST_TEST((urgent.succeeded() && urgent.ended_at - urgent.submitted_at < 700ms));
  }
}

BOOST_AUTO_TEST_CASE(callers_with_a_request_each_still_share_full_batches) {
  for (const Way way : {Way::batch, Way::continuous, Way::staged}) {
    TwoCallers callers;
    for (char caller = 'a'; caller < 'a' + 16; ++caller)
      callers.start(caller, {1, {.way = way, .steps = 20, .cost = 10ms}});
    callers.rig.world.run_for(10s);
    // One at a time, about 50 would be done.
    BOOST_TEST(std::ranges::count_if(callers.rig.clients, &Client::succeeded) > 350);
  }
}

}  // namespace
}  // namespace troupe::simulation
