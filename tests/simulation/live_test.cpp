#include <boost/test/unit_test.hpp>
#include <deque>

#include "tests/simulation/rig.hpp"
#include "troupe/codec.hpp"
#include "troupe/streaming_model.hpp"

// A host's own live adapter. Its input is numbers, and a segment takes as many steps as it says.
namespace troupe::simulation {
namespace {

using Next = LiveSegmenter::Next;

constexpr Milliseconds grace = 3s;

struct Input {
  void push(int steps, bool is_draft = false) {
    waiting.emplace_back(steps, is_draft);
    if (ring) ring();
  }

  std::deque<std::pair<int, bool>> waiting;
  bool is_closed = false;
  bool stays = false;
  std::function<void()> ring;
};

struct Counted {
  int steps = 0;
  std::shared_ptr<void> ticket;
};

/// The codec leaves the ticket out.
template <class Value>
  requires std::is_same_v<const Value, const Counted>
auto fields_of(Value& counted) {
  return std::tie(counted.steps);
}

class NumberSegmenter final : public LiveSegmenter {
 public:
  explicit NumberSegmenter(Input& input) : input_(input) {}

  void on_input(std::function<void()> ring) override { input_.ring = std::move(ring); }
  void end_input() override { input_.is_closed = true; }

  Heard hear() override {
    for (; !input_.waiting.empty(); input_.waiting.pop_front()) {
      std::erase_if(heard_, [](const auto& each) { return each.second; });
      heard_.push_back(input_.waiting.front());
    }
    if (heard_.empty()) return {{}, input_.is_closed ? Next::end_of_input : Next::nothing};
    return {{}, heard_.front().second ? Next::draft : Next::segment};
  }

  Cut cut() override {
    if (heard_.empty()) return {};
    const int steps = heard_.front().first;
    heard_.pop_front();
    return {.segment = steps, .stays = input_.stays};
  }

  std::vector<Payload> join(Payload output) override {
    latest_ = std::any_cast<Counted>(std::move(output));
    return {latest_.steps};
  }

  std::vector<Payload> finish() override { return {}; }

 private:
  Input& input_;
  std::deque<std::pair<int, bool>> heard_;
  Counted latest_;
};

struct Counting final : Sequence {
  explicit Counting(int steps) : steps(steps), left(steps) {}
  int steps;
  int left;
};

/// A step takes one member, and 10 ms. It keeps 100 bytes for its latest output's ticket.
struct Counter final : StreamingModel {
  Counter(World& world, int& steps) : world(world), steps(steps) {}

  Limits limits() const override { return {.usual_batch = 3, .step_batch = 1}; }
  std::size_t kept_cache_bytes() const override { return ticket.expired() ? 0 : 100; }
  std::unique_ptr<Sequence> open(Payload segment) override {
    return std::make_unique<Counting>(std::any_cast<int>(segment));
  }

  std::vector<Progress> step(Batch batch) override {
    world.spend(10ms);
    ++steps;
    auto& own = static_cast<Counting&>(*batch.front());
    if (--own.left > 0) return {Progress{Need::decode}};
    const Counted counted{own.steps, std::make_shared<char>()};
    ticket = counted.ticket;
    return {Progress{Need::nothing, {counted}}};
  }

  World& world;
  int& steps;
  std::weak_ptr<void> ticket;
};

struct CounterAdapter final : Adapter {
  explicit CounterAdapter(World& world) : world(world) {}

  Plan plan(Request& request) override {
    auto* const* input = std::any_cast<Input*>(&request.payload);
    Plan plan{Way::staged};
    if (input != nullptr) plan.segmenter = std::make_unique<NumberSegmenter>(**input);
    if (request.model == "workflow")
      plan.workflow = [](const Payload& steps) { return WorkflowStep{{{"count", "", steps}}}; };
    return plan;
  }

  std::shared_ptr<Model> load(const Replica& /*replica*/) override {
    ++loads;
    return std::make_shared<Counter>(world, steps);
  }

  std::shared_ptr<const Codec> codec() const override {
    return has_codec ? std::make_shared<PlainCodec<int, Counted>>() : nullptr;
  }

  World& world;
  bool has_codec = false;
  int steps = 0;
  int loads = 0;
};

struct Stream {
  /// Reads what has come.
  const std::vector<int>& numbers() {
    for (auto chunk = handle->try_next(); chunk && !ending; chunk = handle->try_next()) {
      if (const auto* data = std::get_if<Data>(&*chunk))
        got.push_back(std::any_cast<int>(data->payload));
      if (const auto* own = std::get_if<Ending>(&*chunk)) ending = *own;
    }
    return got;
  }

  Input input;
  std::unique_ptr<Handle> handle;
  std::vector<int> got;
  std::optional<Ending> ending;
};

struct LiveRig {
  explicit LiveRig(std::uint64_t seed = 0, bool works_on_a_node = false)
      : rig({.segments_ahead = 1, .max_segments_per_request = 3, .stop_grace = grace}, seed) {
    adapter->has_codec = works_on_a_node;
    rig.runtime.add_adapter("count", adapter);
    if (!works_on_a_node) return;
    rig.take_nodes(false);
    rig.add_node().runtime.add_adapter("count", adapter);
    rig.world.run_for(1ms);
    rig.get(rig.runtime.load("count", ""));
    rig.world.run_for(10ms);
  }

  /// Of the runtime that does the work.
  JobsState jobs() {
    return rig.get((rig.machines.empty() ? rig.runtime : rig.machines.front().runtime).state())
        .jobs;
  }

  Stream& open(const char* model = "") {
    Stream& stream = streams.emplace_back();
    stream.handle = std::make_unique<Handle>(rig.runtime.submit({"count", model, &stream.input}));
    rig.world.run_for(1ms);
    return stream;
  }

  bool await(Stream& stream, const std::vector<int>& numbers, Duration limit) {
    return rig.world.run_until([&] { return stream.numbers() == numbers; }, limit);
  }

  std::list<Stream> streams;
  Rig rig;
  std::shared_ptr<CounterAdapter> adapter = std::make_shared<CounterAdapter>(rig.world);
};

BOOST_FIXTURE_TEST_CASE(a_stream_that_waits_holds_no_slot, LiveRig) {
  for (int i = 0; i < 50; ++i) open();
  BOOST_TEST(rig.state().slots_in_use == 0);
  streams.back().input.push(2);
  BOOST_TEST(await(streams.back(), {2}, 30ms));
}

BOOST_FIXTURE_TEST_CASE(a_segment_drops_the_draft_before_it_and_passes_other_drafts_and_files,
                        LiveRig) {
  Stream& other = open();
  Stream& own = open();
  own.input.push(3, true);
  BOOST_TEST(await(own, {3}, 40ms));
  other.input.push(50, true);
  own.input.push(1000, true);
  const Handle file = rig.runtime.submit({"count", "", 60});
  rig.world.run_for(50ms);
  own.input.push(5);
  BOOST_TEST(await(own, {3, 5}, 80ms));
  BOOST_TEST(await(other, {50}, 2s));
  rig.world.run_for(1min);
  BOOST_TEST(adapter->steps < 3 + 50 + 60 + 5 + 10);
}

BOOST_AUTO_TEST_CASE(a_live_workflow_cancels_the_child_of_a_stale_draft_and_passes_files) {
  for (int seed = 0; seed < 30; ++seed) {
    LiveRig live(seed, seed % 2 == 0);
    Stream& stream = live.open("workflow");
    stream.input.push(3, true);
    BOOST_TEST(live.await(stream, {3}, 50ms));
    const Handle file = live.rig.runtime.submit({"count", "", 60});
    stream.input.push(1000, true);
    live.rig.world.run_for(seed * seed * 50us);
    stream.input.push(5);
    BOOST_TEST(live.await(stream, {3, 5}, 100ms));
    live.rig.world.run_for(1min);
    BOOST_TEST(live.adapter->steps < 3 + 60 + 5 + 10);
    BOOST_TEST(live.rig.state().workflow_segments == 0);
  }
}

BOOST_FIXTURE_TEST_CASE(the_children_of_a_live_workflow_have_its_grace_at_a_stop, LiveRig) {
  Stream& stream = open("workflow");
  stream.input.push(20);
  rig.world.run_for(50ms);
  stream.input.push(30);
  rig.runtime.begin_stop();
  rig.world.run_for(grace);
  BOOST_TEST(stream.numbers() == (std::vector{20, 30}));
  BOOST_TEST(stream.ending.value().succeeded());
}

BOOST_AUTO_TEST_CASE(a_stale_draft_on_a_node_is_cancelled_and_its_stream_goes_on) {
  for (int seed = 0; seed < 30; ++seed) {
    LiveRig live(seed, true);
    Stream& stream = live.open();
    stream.input.push(2);
    stream.input.push(1000, true);
    // From before the draft is cut until it is well under way.
    live.rig.world.run_for(seed * seed * 100us);
    stream.input.push(5);
    BOOST_TEST(live.await(stream, {2, 5}, 200ms), "seed " << seed);
    live.rig.world.run_for(1min);
    BOOST_TEST(live.adapter->steps < 20, "seed " << seed);
    BOOST_TEST((live.rig.state().slots_in_use == 0 && live.jobs().job_count == 0), "seed " << seed);
    BOOST_TEST((stream.numbers().size() == 2 && !stream.ending), "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(state_that_stays_is_kept_and_reported_until_its_request_ends) {
  for (const bool works_on_a_node : {false, true}) {
    LiveRig live(0, works_on_a_node);
    Stream& stream = live.open();
    stream.input.stays = true;
    stream.input.push(2);
    BOOST_TEST(live.await(stream, {2}, 100ms));
    live.rig.world.run_for(20s);
    BOOST_TEST(live.jobs().reserved_cache_bytes == 100U);
    stream.handle->cancel();
    live.rig.world.run_for(10ms);
    BOOST_TEST(live.jobs().reserved_cache_bytes == 0U);
  }
}

BOOST_FIXTURE_TEST_CASE(a_new_stream_passes_a_backlog_of_files_however_old, LiveRig) {
  std::list<Handle> files;
  for (int i = 0; i < 2000; ++i) files.push_back(rig.runtime.submit({"count", "", 2}));
  rig.world.run_for(25s);
  Stream& stream = open();
  stream.input.push(3);
  BOOST_TEST(await(stream, {3}, 500ms));
}

BOOST_FIXTURE_TEST_CASE(a_reload_leaves_a_stream_running_and_a_stop_flushes_it, LiveRig) {
  Stream& stream = open();
  rig.get(rig.runtime.reload("count", ""));
  BOOST_TEST((adapter->loads == 2 && rig.state().models.size() == 2));
  stream.input.push(20);
  rig.runtime.begin_stop();
  BOOST_TEST(await(stream, {20}, 1s));
  rig.world.run_for(1ms);
  stream.numbers();
  BOOST_TEST((stream.ending && stream.ending->succeeded()));
}

BOOST_FIXTURE_TEST_CASE(a_stop_waits_for_a_stream_no_longer_than_its_grace, LiveRig) {
  Stream& stream = open();
  stream.input.push(100'000);
  rig.runtime.begin_stop();
  rig.world.run_for(grace - 20ms);
  BOOST_TEST((stream.numbers().empty() && !stream.ending));
  rig.world.run_for(40ms);
  BOOST_TEST(stream.numbers().empty());
  BOOST_TEST((stream.ending && stream.ending->error &&
              stream.ending->error->code() == ErrorCode::stopped));
}

BOOST_AUTO_TEST_CASE(in_any_order_of_events_each_segment_comes_once_and_no_draft_after_it) {
  for (int seed = 0; seed < 200; ++seed) {
    const bool works_on_a_node = seed >= 100;
    LiveRig live(seed, works_on_a_node);
    World& world = live.rig.world;
    const std::array streams{&live.open(), &live.open(), &live.open()};
    std::array<std::vector<int>, 3> pushed;
    for (int steps = 1; steps < 20; ++steps) {
      const int chosen = world.below(3);
      const bool is_draft = world.below(2) == 0;
      streams.at(chosen)->input.push(steps, is_draft);
      if (!is_draft) pushed.at(chosen).push_back(steps);
      if (works_on_a_node && steps == 10) live.rig.machines.front().cut_off(150ms);
      world.run_for(world.below(3) * world.below(60) * 1ms);
    }
    if (works_on_a_node) world.run_for(10s);
    live.rig.runtime.begin_stop();
    world.run_for(3s);
    for (std::size_t i = 0; i < streams.size(); ++i) {
      Stream& stream = *streams.at(i);
      const std::vector<int>& got = stream.numbers();
      BOOST_TEST((std::ranges::adjacent_find(got, std::greater_equal()) == got.end()),
                 "seed " << seed);
      BOOST_TEST(std::ranges::includes(got, pushed.at(i)), "seed " << seed);
      BOOST_TEST((stream.ending && stream.ending->succeeded()), "seed " << seed);
    }
  }
}

}  // namespace
}  // namespace troupe::simulation
