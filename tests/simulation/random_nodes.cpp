#include "tests/simulation/random_nodes.hpp"

namespace troupe::simulation {

Duration RandomNodes::up_to(Duration longest) const {
  return 1us * rig_->world.below(static_cast<int>(longest / 1us));
}

void RandomNodes::start(Rig& rig, MakeConfig make_config, Duration span) {
  rig_ = &rig;
  make_config_ = std::move(make_config);
  World& world = rig.world;
  if (world.below(5) < 3) return;
  rig.take_nodes(world.below(2) == 0);
  for (int left = 1 + world.below(3); left > 0; --left)
    world.after(world.below(2) == 0 ? 0ms : up_to(span), [this] { add(); });
  for (int left = world.below(6); left > 0; --left) {
    world.after(up_to(span), [this] {
      auto& machines = rig_->machines;
      if (machines.empty()) return;
      upset(*std::next(machines.begin(), rig_->world.below(static_cast<int>(machines.size()))));
    });
  }
}

void RandomNodes::add() {
  if (!rig_->ledger.hangs_allowed) return;  // The run is ending.
  World& world = rig_->world;
  RuntimeConfig config = make_config_(world.below(1'000'000));
  // Limits that refuse work are the server's business here.
  const RuntimeConfig usual;
  config.max_requests = usual.max_requests;
  config.max_sessions = usual.max_sessions;
  config.max_buffered_chunks = usual.max_buffered_chunks;
  config.models = usual.models;
  Machine& machine = rig_->add_node(config, {.room = world.below(4)});
  machine.longest_delay = world.below(2) == 0 ? 50us : 5ms;
  watch(machine);
  machine.on_end = [this] {
    ++losses_;
    rig_->world.after(up_to(50ms), [this] { add(); });
  };
}

/// Its operator restarts a node that is stuck, or requests with far deadlines would wait for ever.
void RandomNodes::watch(Machine& machine) {
  rig_->world.after(60s, [this, &machine] {
    if (machine.ledger.hangs > 0) machine.kill();
    if (!machine.has_ended()) watch(machine);
  });
}

void RandomNodes::upset(Machine& machine) {
  World& world = rig_->world;
  switch (world.below(5)) {
    case 0:
      return machine.drain(world.below(2) == 0 ? 1h : up_to(20ms));
    case 1:
      ++losses_;
      return machine.cut_off(up_to(3 * Machine::silence_limit));
    case 2:
      ++losses_;
      machine.ledger.devices["cpu"].broken = true;
      return world.after(up_to(300ms), [&machine] { machine.kill(); });
    default:
      return machine.kill();
  }
}

bool RandomNodes::anywhere(const std::function<bool(Ledger&)>& holds) const {
  return holds(rig_->ledger) || std::ranges::any_of(rig_->machines, [&](Machine& machine) {
           return holds(machine.ledger);
         });
}

}  // namespace troupe::simulation
