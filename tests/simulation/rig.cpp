#include "tests/simulation/rig.hpp"

#include <boost/test/unit_test.hpp>
#include <cstdlib>

#include "actors/core.hpp"

namespace troupe::simulation {

Rig::Rig(const RuntimeConfig& config, std::uint64_t seed, const Placement& placement)
    : world(seed),
      ledger{world, config, placement},
      runtime(world.host(), ledger.checked_config()),
      seed_(seed) {
  runtime.add_adapter(kind, make_scripted_adapter(ledger));
}

// NOLINTNEXTLINE(bugprone-exception-escape): a throw ends the test, as it should.
Rig::~Rig() {
  finish();
  report();
  // Destroying the runtime would wait for them for ever.
  if (world.live_actors() > 0) std::_Exit(EXIT_FAILURE);
}

void Rig::take_nodes(bool local_work) { runtime.core().take_nodes(local_work); }

Machine& Rig::add_node(const RuntimeConfig& config, ClusterConfig cluster) {
  cluster.name = "n" + std::to_string(machines.size());
  Machine& machine = machines.emplace_back(world, runtime, config, std::move(cluster));
  // The server may still have its old transport when it has joined again.
  ledger.segments_on_nodes += 2 * std::max(2, machine.ledger.batch_limit("cpu"));
  if (is_finishing_) machine.kill();  // Its restart was planned earlier, and it would never join.
  return machine;
}

void Rig::only_route_to(int nodes, const RuntimeConfig& config, const ClusterConfig& cluster) {
  take_nodes(false);
  for (; nodes > 0; --nodes) {
    add_node(config, cluster);
    world.run_for(1ms);  // So that they join in order.
  }
  get(runtime.load(kind, ""));
  world.run_for(10ms);
}

void Rig::report() {
  for (Machine& machine : machines) {
    for (const std::string& violation : std::exchange(machine.ledger.violations, {}))
      ledger.violations.push_back("on a node, " + violation);
  }
  for (const std::string& violation : std::exchange(ledger.violations, {})) {
    BOOST_ERROR("seed " << seed_ << ": " << violation);
  }
}

void Rig::finish() {
  is_finishing_ = true;
  runtime.begin_stop();
  for (Client& client : clients) resume(client);
  ledger.hangs_allowed = false;
  for (Machine& machine : machines) {
    machine.on_end = nullptr;
    machine.ledger.hangs_allowed = false;
    machine.kill();
  }
  world.release_hung();
  world.run_until([&] { return !world.has_plans(); }, 24h);
  look_at_futures();
  ledger.require(unended_ == 0, "a request has no ending after the stop");
  ledger.require(world.live_actors() == 0, "an actor outlives the stop");
  const auto check_all_gone = [](Ledger& books) {
    books.require(books.loaded.empty() && books.adapters == 0,
                  "a model or adapter outlives the stop");
  };
  check_all_gone(ledger);
  for (Machine& machine : machines) check_all_gone(machine.ledger);
}

Client& Rig::submit(const Script& script, Request request, const Reading& reading) {
  request.kind = kind;
  request.id = script.name;
  request.payload = script;
  std::list<Client> added(1);
  Client& client = added.front();
  client.script = script;
  client.reading = reading;
  client.had_stopped = reading.stops;
  client.submitted_at = world.now();
  if (reading.by == Reading::By::handle) {
    client.handle = runtime.submit(std::move(request), [this, &client] { plan_read(client); });
  } else if (reading.by == Reading::By::callback) {
    runtime.submit_with_callback(std::move(request), [this, &client](const Chunk& chunk) {
      world.spend(client.reading.pause);
      hear(client, chunk);
    });
  } else {
    client.future = runtime.submit_for_reply(std::move(request));
    futures_.push_back(&client);
  }
  ++unended_;
  clients.splice(clients.end(), added);
  return client;
}

void Rig::resume(Client& client) {
  if (std::exchange(client.reading.stops, false)) plan_read(client);
}

void Rig::plan_read(Client& client) {
  if (client.reading.stops || std::exchange(client.read_is_due, true)) return;
  world.after(client.reading.pause, [this, &client] {
    client.read_is_due = false;
    const auto chunk = client.handle ? client.handle->try_next() : std::nullopt;
    if (!chunk) return;
    hear(client, *chunk);
    if (!client.ending) plan_read(client);
  });
}

void Rig::hear(Client& client, const Chunk& chunk) {
  const std::string& name = client.script.name;
  ledger.require(!client.ending, name + " has a chunk after its ending");
  if (const auto* data = std::get_if<Data>(&chunk)) {
    return ledger.require(std::any_cast<int>(data->payload) == client.data++,
                          name + " has data out of order");
  }
  const Ending& ending = client.ending.emplace(std::get<Ending>(chunk));
  client.ended_at = world.now();
  --unended_;
  if (client.failed_with("this id")) return;
  Ledger::Account& account = ledger.accounts[name];
  account.ended = true;
  ledger.require(!ending.succeeded() || client.data == client.script.data(),
                 name + " succeeds with data missing");
  ledger.require(!account.finished || ending.succeeded(),
                 name + " was finished, and then got another ending");
  if (client.on_ending) client.on_ending();
}

void Rig::look_at_futures() {
  std::erase_if(futures_, [&](Client* client) {
    if (client->future.wait_for(0s) != std::future_status::ready) return false;
    const Reply reply = client->future.get();
    for (const Payload& payload : reply.data) hear(*client, Data{payload});
    hear(*client, reply.ending);
    return true;
  });
}

bool Rig::run_until(const std::function<bool()>& done, Duration limit) {
  return world.run_until(
      [&] {
        look_at_futures();
        return done();
      },
      limit);
}

Client& Rig::await(Client& client) {
  run_until([&] { return client.ending.has_value(); }, 1h);
  return client;
}

bool Rig::await_all(Duration limit) {
  return run_until([&] { return unended_ == 0; }, limit);
}

void Rig::await_turn(Site site, const std::string& name) {
  std::size_t next = 0;
  const auto begun = [&] {
    for (; next < ledger.turns.size(); ++next) {
      const Ledger::Turn& turn = ledger.turns[next];
      if (turn.site == site && turn.members.find(name) != std::string::npos) return true;
    }
    return false;
  };
  ledger.require(world.run_until(begun, 1h), name + " never had that turn");
}

}  // namespace troupe::simulation
