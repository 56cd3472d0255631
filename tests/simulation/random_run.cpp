#include "tests/simulation/random_run.hpp"

#include <algorithm>

#include "actors/error_from.hpp"
#include "tests/simulation/random_nodes.hpp"
#include "tests/simulation/scripted_workflow.hpp"

namespace troupe::simulation {
namespace {

constexpr std::array models{"m0", "m1", "m2"};
constexpr std::array devices{"gpu", "gpu1", "gpu2", "gpu3", "cpu", "cpu1"};
constexpr Duration arrivals_end = 200ms;

RuntimeConfig random_config(std::uint64_t seed) {
  std::mt19937_64 random(~seed);
  const auto any = [&](std::initializer_list<int> values) {
    return *(values.begin() + random() % values.size());
  };
  const auto time = [&](std::initializer_list<int> values) { return Milliseconds(any(values)); };
  const auto rarely = [&] { return any({0, 0, 0, 0, 0, 0, 0, 0, 1, 2}); };
  return {
      .max_requests = any({1, 6, 100, 100, 100, 100}),
      .max_batch = any({0, 0, 1, 2, 3, 16}),
      .segments_ahead = any({0, 1, 4}),
      .max_segments_per_request = any({0, 0, 1, 2, 12}),
      .max_unread_chunks = any({1, 2, 16}),
      .max_buffered_chunks = any({1, 1000, 1000, 1000, 1000, 1000}),
      .max_sessions = any({1, 64, 64, 64}),
      .max_workflow_segments = std::array{1, 2, 24, 256}.at(seed % 4),
      .reader_threads = any({1, 4}),
      .worker_threads = any({1, 2}),
      .loader_threads = any({1, 4}),
      .callback_threads = any({1, 16}),
      .stall_limit = 30s,
      .turn_limit = 1s,
      .slow_reader_grace = 300ms,
      .scheduling = {time({1, 10}), time({5, 20}), time({20, 50}), time({0, 10, 100}),
                     any({1, 2, 4}), time({0, 1, 20}), any({1, 8}), time({0, 5}), any({1, 16}),
                     time({0, 2})},
      .admission = {true, rarely(), rarely(), rarely(), rarely(), rarely(), rarely()},
      .models = {static_cast<std::size_t>(any({10'000, 10'000, 10, 20, 40})), any({1, 64, 64, 64}),
                 time({0, 5, 60'000}), 60s, 10s},
      .restarts = {time({1, 10}), 50ms, any({0, 1, 5}), 100ms},
      .reports = {any({1, 64}), any({1, 1000}), any({0, 100})},
  };
}

/// Half of the runs have none.
Placement random_placement(std::uint64_t seed) {
  std::mt19937_64 random(seed * 3 + 1);
  if (random() % 2 == 0) return {};
  Placement placement{{"gpu", "gpu1", "gpu2", "gpu3"}, {"cpu", "cpu1"}};
  placement.devices.resize(1 + random() % 4);
  placement.spares.resize(random() % 3);
  return placement;
}

class RandomRun {
 public:
  explicit RandomRun(std::uint64_t seed, Mix mix)
      : mix_(mix), rig_(random_config(seed), seed, random_placement(seed)) {}

  std::uint64_t play(Tally& tally) {
    for (const char* model : models) {
      ledger_.traits[model] = {one_in(3) ? "gpu" : "cpu", 10, up_to(20ms), Fault::none,
                               world_.below(3)};
    }
    for (const std::string& device : ledger_.placement.devices)
      ledger_.devices[device].usual_batch = 1 + world_.below(8);
    nodes_.start(rig_, random_config, arrivals_end);
    for (int left = 5 + world_.below(25); left > 0; --left) {
      world_.after(one_in(3) ? 0ms : up_to(arrivals_end), [this] { arrive(); });
    }
    plan_upsets();
    if (one_in(4))
      world_.after(0ms, [this] {
        flood();
        flood();
      });
    world_.run_for(arrivals_end);
    await_those_who_read();
    flooding_ = false;
    for (Client& client : rig_.clients) rig_.resume(client);
    ledger_.require(rig_.await_all(600s), "a request never ends");
    check_drained();
    check_orphans();
    check_losses();
    rig_.finish();
    for (const auto& [client, history] : ordinary_)
      ++tally[(history.is_workflow ? "workflow: " : "") + excuse_for(*client, history)];
    for (const auto& done : awaited_)
      ledger_.require(done.wait_for(0s) == std::future_status::ready, "a future is never kept");
    for (const auto& [client, history] : ordinary_) {
      const auto& opens = ledger_.accounts[client->script.name].opens;
      if (client->succeeded() &&
          std::ranges::any_of(opens, [](auto& entry) { return entry.second > 1; }))
        ++tally["success after a segment ran again"];
    }
    tally["segments that a node left"] += static_cast<int>(reruns_);
    return world_.digest();
  }

 private:
  /// What may have ended a request early, beyond its script.
  struct History {
    bool cancelled = false;
    bool has_deadline = false;
    bool is_workflow = false;
  };

  bool one_in(int chances) { return world_.below(chances) == 0; }
  Duration up_to(Duration longest) { return 1us * world_.below(static_cast<int>(longest / 1us)); }
  std::string any_model() { return models.at(one_in(2) ? 0 : world_.below(models.size())); }
  std::string any_device() { return devices.at(one_in(3) ? 0 : world_.below(devices.size())); }

  Script random_script() {
    Script script{.name = "<" + std::to_string(++names_) + ">",
                  .way = one_in(3) ? Way::staged : static_cast<Way>(world_.below(4)),
                  .key = one_in(4) ? "other" : "",
                  .steps = 1 + world_.below(8),
                  .cost = up_to(one_in(3) ? 100us : 5ms),
                  .emits_steps = one_in(2),
                  .cache_bytes = 1 + static_cast<std::size_t>(world_.below(one_in(2) ? 100 : 20)),
                  .retries = one_in(5) ? 1 : 0,
                  .says_finished = one_in(2)};
    if (script.way == Way::staged && !one_in(3)) script.segments = world_.below(6);
    script.crashes_nodes = one_in(60);
    script.postprocesses = names_ % 2 == 0;
    if (one_in(7)) {
      script.site =
          script.way == Way::staged || one_in(3) ? static_cast<Site>(world_.below(9)) : Site::step;
      script.fault = one_in(2) ? Fault::fails : Fault::throws;
      if (script.site != Site::plan && one_in(8)) script.fault = Fault::hangs;
    }
    return script;
  }

  void arrive() {
    const Script script = random_script();
    Request request{.model = any_model(),
                    .priority = world_.below(3) - 1,
                    .caller = std::to_string(world_.below(3)),
                    .stream = one_in(3)};
    if (one_in(6)) request.timeout = one_in(2) ? up_to(100ms) : 1000h;
    const bool is_workflow = mix_ == Mix::with_workflows && one_in(3);
    if (is_workflow) request = as_workflow(request, one_in(4) ? 2 : 1);
    const auto by = static_cast<Reading::By>(one_in(2) ? 0 : world_.below(3));
    const Reading reading{by, one_in(4) ? up_to(20ms) : 0ms,
                          by == Reading::By::handle && one_in(10)};
    Client* client = nullptr;
    if (const auto refusal =
            actors::error_from([&] { client = &rig_.submit(script, request, reading); })) {
      const bool full =
          refusal->code() == ErrorCode::overloaded && ledger_.config.max_requests < 100;
      return ledger_.require(stopped_ || full || script.site == Site::plan,
                             std::string("refused: ") + refusal->what());
    }
    const bool has_deadline = request.timeout < 1h && request.timeout;
    History& history =
        ordinary_.emplace_back(client, History{false, has_deadline, is_workflow}).second;
    if (is_workflow) client->on_ending = [this, client] { look_for_orphans(client->script.name); };
    if (!one_in(6)) return;
    world_.after(one_in(3) ? 0ms : up_to(50ms), [this, client, &history] {
      history.cancelled = true;
      client->handle&& one_in(2) ? client->handle->cancel()
                                 : rig_.runtime.cancel(client->script.name);
    });
  }

  /// A parent's ending needs only a few messages to reach its children.
  void look_for_orphans(const std::string& parent) {
    world_.after(20ms,
                 [this, parent] { after_parents_.emplace_back(parent, rig_.runtime.state()); });
  }

  void check_orphans() {
    for (auto& [parent, future] : std::exchange(after_parents_, {})) {
      const State state = rig_.get(std::move(future));
      for (const RequestRecord& record : state.registry.active_requests)
        ledger_.require(!record.request_id.starts_with(parent), "a child outlives its parent");
    }
  }

  /// Urgent work that lasts until every other request has ended, and so must not starve them.
  /// Its caller has ordinary requests too, since only there does its priority count.
  void flood() {
    if (!flooding_ || stopped_) return;
    const Script script{
        .name = "<" + std::to_string(++names_) + ">", .way = flood_way_, .cost = 10ms};
    const auto again = [this] { world_.after(1ms, [this] { flood(); }); };
    const auto refusal = actors::error_from([&] {
      rig_.submit(script, {.model = models.front(), .priority = 2, .caller = "0"}).on_ending =
          again;
    });
    if (refusal) world_.after(50ms, [this] { flood(); });
  }

  void sometimes(int one_run_in, int most_times, const std::function<void()>& event) {
    for (int left = one_in(one_run_in) ? 1 + world_.below(most_times) : 0; left > 0; --left) {
      world_.after(up_to(arrivals_end), [this, event] {
        if (!stopped_) event();
      });
    }
  }

  void plan_upsets() {
    sometimes(3, 4, [this] {
      constexpr std::array roles{"adapter", "session", "stage", "stage",
                                 "device",  "request", "link",  "agent"};
      const auto death = one_in(2) ? World::Death::killed : World::Death::throws;
      const char* role = one_in(50) ? "supervisor" : roles.at(world_.below(roles.size()));
      if (world_.end_actor(role, death, true)) deaths_.emplace(role);
    });
    if (mix_ == Mix::with_workflows) {
      sometimes(5, 2, [this] {
        const auto death = one_in(2) ? World::Death::killed : World::Death::throws;
        if (world_.end_actor("workflow", death, true)) deaths_.emplace("workflow");
      });
    }
    sometimes(3, 4, [this] {
      constexpr std::array actions{&Runtime::reload, &Runtime::reload, &Runtime::load,
                                   &Runtime::unload};
      awaited_.push_back(
          (rig_.runtime.*actions.at(world_.below(actions.size())))(Rig::kind, any_model(), {}));
    });
    sometimes(10, 1,
              [this] { rig_.runtime.add_adapter(Rig::kind, make_scripted_adapter(ledger_)); });
    sometimes(10, 1, [this] {
      ledger_.traits[any_model()].fault = one_in(3) ? Fault::hangs : Fault::throws;
      loads_fail_ = true;
    });
    sometimes(10, 2, [this] {
      ledger_.devices[any_device()].load_fault = one_in(3) ? Fault::hangs : Fault::throws;
      loads_fail_ = true;
    });
    sometimes(ledger_.placement.devices.empty() ? 10 : 2, 6,
              [this] { ledger_.devices[any_device()].broken = true; });
    sometimes(8, 1, [this] {
      rig_.runtime.begin_stop(one_in(2) ? 0ms : 50ms);
      stopped_ = true;
    });
    sometimes(2, 3, [this] { states_.push_back(rig_.runtime.state()); });
    if (one_in(2)) world_.after(up_to(3s), [this] { world_.release_hung(); });
  }

  /// A reader that has stopped must not hold the others up, so it goes on only when they are done.
  /// The limit is on each ending: while a hung model keeps its room, workflows that share one place
  /// wait out `room_wait` one after another.
  void await_those_who_read() {
    const auto unended = [&] {
      return std::ranges::count_if(ordinary_, [](auto& entry) {
        return !entry.first->ending && !entry.first->reading.stops;
      });
    };
    while (const auto before = unended()) {
      if (!rig_.run_until([&] { return unended() != before; }, 600s))
        return ledger_.require(false, "a request never ends: " + to_json(rig_.state()));
    }
  }

  void check_drained() {
    ledger_.hangs_allowed = false;
    for (Machine& machine : rig_.machines) machine.ledger.hangs_allowed = false;
    world_.release_hung();
    world_.run_for(1s);
    for (Machine& machine : rig_.machines)
      ledger_.require(rig_.get(machine.runtime.state()).drained(), "a node is not drained");
    states_.push_back(rig_.runtime.state());
    State state;
    for (auto& future : states_) {
      state = rig_.get(std::move(future));
      // Children do not count, and only those that are listed can be told from their parents.
      const auto counted = mix_ == Mix::plain ? state.registry.active_count
                                              : std::ranges::count(state.registry.active_requests,
                                                                   "", &RequestRecord::parent_id);
      ledger_.require(counted <= ledger_.config.max_requests, "max_requests is passed");
      ledger_.require(state.workflow_segments <= 2 * ledger_.config.max_workflow_segments,
                      "max_workflow_segments is passed at one of the two depths");
      ledger_.require(
          std::ssize(state.registry.recent_requests) <= ledger_.config.reports.recent_limit,
          "recent_limit is passed");
      for (const RequestRecord& record : state.registry.recent_requests) {
        ledger_.require(std::ranges::all_of(record.profile.by_name(),
                                            [](auto& entry) { return entry.second >= 0; }),
                        "a profile has a negative figure");
      }
    }
    ledger_.require(state.drained(), "the runtime is not drained");
    for (const NodeState& node : state.cluster.nodes)
      ledger_.require(node.segments == 0 && node.phase != "trying", "a node is still taken");
    reruns_ = state.cluster.total_reruns;
  }

  void check_losses() {
    const State state = rig_.state();
    if (state.devices.empty()) return;  // It has stopped.
    for (const auto& [name, times] : ledger_.losses_thrown) {
      // What a turn throws is not heard if its device actor has gone.
      if (!ledger_.losses_told.contains(name) && (deaths_.contains("device") || ledger_.hangs > 0))
        continue;
      ledger_.require(ledger_.losses_told.contains(name), "the host is not told of a loss");
      ledger_.require(!ledger_.loaded_on.contains(name), "a model stays on a lost device");
      const auto device = std::ranges::find(state.devices, name, &DeviceState::name);
      ledger_.require(device != state.devices.end() && device->problem.ends_with("a scripted loss"),
                      "the state does not say why a device is lost");
    }
  }

  bool no_device_is_left() const {
    const auto& [placed, spares, falls_back] = ledger_.placement;
    const auto is_lost = [&](const std::string& name) {
      return ledger_.losses_thrown.contains(name);
    };
    return std::ranges::all_of(placed, is_lost) && std::ranges::all_of(spares, is_lost);
  }

  /// Whether the request may be one that cannot move to another device.
  bool may_end_with_its_device(const Client& client) {
    if (ledger_.placement.devices.empty()) return true;
    const Ledger::Account& account = ledger_.accounts[client.script.name];
    // A task also counts as started if it was to join its batch in the turn that failed.
    if (client.script.way != Way::staged)
      return account.load != 0 || client.script.way == Way::continuous;
    const bool may_move_thrice =
        ledger_.losses_thrown.size() >= 3 || ledger_.hangs > 0 || !deaths_.empty();
    return (client.script.emits_steps && account.emitted > 0) || may_move_thrice;
  }

  /// Every early ending must have its cause in the run.
  std::string excuse_for(const Client& client, const History& history) {
    if (!client.ending || client.ending->succeeded()) return "success";
    const RuntimeConfig& config = ledger_.config;
    const bool own_fault = client.script.fault != Fault::none;
    const bool hung = nodes_.anywhere([](Ledger& books) { return books.hangs > 0; });
    const bool in_faulty_batch = nodes_.anywhere([&](Ledger& books) {
      return std::ranges::any_of(books.accounts, [&](const auto& entry) {
        return entry.second.in_faulty_batch && entry.first.starts_with(client.script.name);
      });
    });
    const bool reads_slowly = client.reading.pause * client.data >= config.slow_reader_grace;
    const auto died = [&](const char* role) { return deaths_.contains(role); };
    const std::initializer_list<std::pair<const char*, bool>> causes{
        {"a scripted error", own_fault},
        {"a scripted exception", own_fault || loads_fail_ || in_faulty_batch},
        {"where it ran alone",
         client.script.crashes_nodes || nodes_.losses() >= 3 || !deaths_.empty() || hung},
        {"its deadline", history.has_deadline},
        {"no device is left", no_device_is_left()},
        {"is lost", no_device_is_left() || history.is_workflow || may_end_with_its_device(client)},
        {"max_sessions", config.max_sessions == 1},
        {"max_models", config.models.max_models == 1},
        {"max_buffered_chunks", config.max_buffered_chunks == 1},
        {"slow_reader_grace",
         client.had_stopped || reads_slowly || hung || config.callback_threads == 1},
        {"stall_limit", client.had_stopped || hung},
        {"turn_limit", hung},
        {"load_limit", hung},
        {"room_wait", hung},
        {"was stopped", stopped_ || died("supervisor")},
        {"too often", !deaths_.empty()},
        {"the supervisor failed", died("supervisor")},
        {"the request failed", died("request")},
        {"the workflow failed", died("workflow")},
        {"the adapter failed", died("adapter")},
        {"the session failed", died("session") || died("stage")},
        {"the stage failed", died("stage")},
        {"the device failed", died("device")},
    };
    if (client.cancelled() && history.cancelled) return "cancelled";
    for (const auto& [words, happened] : causes) {
      if (happened && client.failed_with(words)) return words;
    }
    const auto& error = client.ending->error;
    ledger_.require(false, client.script.name +
                               " ends with no cause: " + (error ? error->what() : "cancelled"));
    return "no cause";
  }

  // These come before the rig, whose end may still run events.
  std::list<std::pair<Client*, History>> ordinary_;
  std::set<std::string> deaths_;
  std::vector<std::future<void>> awaited_;
  std::vector<std::future<State>> states_;
  std::vector<std::pair<std::string, std::future<State>>> after_parents_;
  Mix mix_;
  RandomNodes nodes_;
  std::int64_t reruns_ = 0;
  int names_ = 0;
  bool flooding_ = true;
  bool stopped_ = false;
  bool loads_fail_ = false;

  Rig rig_;
  World& world_ = rig_.world;
  Ledger& ledger_ = rig_.ledger;
  Way flood_way_ = static_cast<Way>(world_.below(4));
};

}  // namespace

std::uint64_t play(std::uint64_t seed, Tally& tally, Mix mix) {
  return RandomRun(seed, mix).play(tally);
}

}  // namespace troupe::simulation
