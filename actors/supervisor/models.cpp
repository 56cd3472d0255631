#include "actors/supervisor/models.hpp"

#include <caf/send.hpp>

#include "actors/error_from.hpp"
#include "actors/policy/eviction.hpp"
#include "actors/supervisor/fingerprints.hpp"
#include "config/units.hpp"

namespace troupe::actors {
namespace {

std::string_view name_of(Instance::Phase phase) {
  constexpr std::array names{"measuring", "awaiting_room", "loading", "ready", "failed"};
  return names.at(static_cast<int>(phase));
}

ModelKey key_of(const ManageModel& manage) {
  return {manage.endpoint, manage.name, manage.wanted_fingerprint};
}

ModelState state_of(const Instance& instance) {
  const bool draining = instance.closed && instance.phase >= Instance::Phase::ready;
  ModelState state{.endpoint_kind = instance.endpoint->kind,
                   .model_name = instance.name,
                   .phase = draining ? "draining" : name_of(instance.phase),
                   .generation = instance.generation,
                   .memory_bytes = instance.bytes(),
                   .requests = instance.requests};
  for (const Instance::Replica& replica : instance.replicas) {
    state.replicas.push_back({replica.device, name_of(replica.phase),
                              replica.problem ? replica.problem->what() : "", replica.bytes,
                              replica.model ? replica.model->limits.max_batch : 0});
    for (const Instance::Worker& worker : replica.workers)
      state.restarts += worker.backoff.deaths();
  }
  return state;
}

}  // namespace

void Models::close(InstanceId id) {
  std::ranges::find(instances_, id, &Instance::id)->closed = true;
}

Instance& Models::create(const ModelKey& key) {
  Instance& instance =
      instances_.emplace_back(Instance{++last_id_, key.endpoint, key.name, key.wanted_fingerprint});
  enter(instance, Phase::measuring);
  instance.awaits_fingerprint() ? loading_.identify(instance) : replicas_.place(instance);
  return instance;
}

void Models::on(Identified& identified) {
  const auto found = std::ranges::find(instances_, identified.id, &Instance::id);
  if (found == instances_.end() || found->phase == Phase::failed) return;
  Instance& instance = *found;
  if (identified.error) return fail(instance, *identified.error);
  if (instance.wanted_fingerprint && instance.wanted_fingerprint != identified.fingerprint)
    return fail(instance, fingerprint_mismatch(instance.name, *instance.wanted_fingerprint,
                                               identified.fingerprint));
  instance.fingerprint = std::move(identified.fingerprint);
  if (instance.endpoint->local_work) replicas_.place(instance);
}

Instance& Models::open(const ModelKey& key) {
  int in_use = 0;
  for (Instance& instance : instances_) {
    if (instance.closed) continue;
    if (instance.is_of(key)) return instance;
    if (instance.is_used() || instance.phase != Phase::ready) ++in_use;
  }
  const int most = parent_.config().models.max_models;
  if (in_use < most) return create(key);
  throw Error(ErrorCode::overloaded, "max_models (" + std::to_string(most) + ") are in use");
}

Instance& Models::next_generation(const ModelKey& key) {
  Instance* newest = &open(key);
  for (Instance& instance : instances_) {
    if (!instance.closed && instance.is_of(key)) newest = &instance;
  }
  // A load that has begun may have read the old weights already.
  if (newest->phase < Phase::loading && !newest->fingerprint) return *newest;
  Instance& next = create(key);
  next.pinned = newest->pinned;
  return next;
}

void Models::unload(const ManageModel& manage) {
  const std::shared_ptr<void> token(nullptr, [done = manage.done](void*) { done->settle({}); });
  loading_.hold_until_unloaded(*manage.endpoint, manage.name, token);
  for (Instance& instance : instances_) {
    if (!instance.is_of(key_of(manage))) continue;
    instance.closed = true;
    instance.awaiting_unload.push_back(token);
  }
}

void Models::unpin(const ManageModel& manage) {
  for (Instance& instance : instances_) {
    if (!instance.is_of(key_of(manage))) continue;
    instance.pinned = false;
    if (instance.phase == Phase::ready) instance.since = parent_.now();
  }
  manage.done->settle({});
}

void Models::on(ManageModel& manage) {
  if (manage.action == ManageModel::Action::unpin) return unpin(manage);
  if (manage.action == ManageModel::Action::unload) return unload(manage);
  const auto error = error_from([&] {
    const bool reload = manage.action == ManageModel::Action::reload;
    Instance& instance = reload ? next_generation(key_of(manage)) : open(key_of(manage));
    instance.pinned = instance.pinned || !reload;
    if (instance.phase == Phase::ready) return manage.done->settle({});
    instance.awaiting_load.push_back(manage.done);
  });
  if (error) manage.done->settle(error);
}

/// An instance is in the earliest phase that any of its replicas is in.
void Models::follow_replicas(Instance& instance) {
  if (instance.phase == Phase::failed || instance.awaits_fingerprint()) return;
  if (!instance.endpoint->local_work) return follow_nodes(instance);
  replicas_.drop_hopeless(instance);
  const Phase phase =
      std::ranges::min_element(instance.replicas, {}, &Instance::Replica::phase)->phase;
  if (phase == instance.phase) return;
  if (phase == Phase::ready) return make_ready(instance);
  if (phase != Phase::failed) return enter(instance, phase);
  if (instance.is_worth_loading() && replicas_.replace(instance))
    return enter(instance, Phase::measuring);
  if (instance.generation == 0 || !instance.is_on_a_node())
    return fail(instance, replicas_.error_of(instance));
  if (instance.phase != Phase::ready) enter(instance, Phase::ready);
}

/// With no replica of its own it is ready at once, unless it would displace one that nodes serve.
void Models::follow_nodes(Instance& instance) {
  if (instance.phase == Phase::ready) return;
  const bool displaces = std::ranges::any_of(instances_, [&](const Instance& older) {
    return older.id < instance.id && !older.closed && older.is_of(instance.key()) &&
           older.is_on_a_node();
  });
  if (!displaces || instance.is_on_a_node()) return make_ready(instance);
  if (const Remote* refusal = instance.refusal_by_all_nodes()) fail(instance, refusal->error());
}

void Models::make_ready(Instance& instance) {
  instance.generation = ++generation_;
  enter(instance, Phase::ready);
  for (Instance& older : instances_) {
    if (older.id >= instance.id || !older.is_of(instance.key())) continue;
    if (!std::exchange(older.closed, true) && older.pinned) instance.pinned = true;
  }
  for (const auto& awaited : std::exchange(instance.awaiting_load, {})) awaited->settle({});
}

void Models::enter(Instance& instance, Phase phase) const {
  instance.phase = phase;
  instance.since = parent_.now();
}

void Models::fail(Instance& instance, const Error& error) {
  enter(instance, Phase::failed);
  instance.closed = true;
  for (const auto& awaited : std::exchange(instance.awaiting_load, {})) awaited->settle(error);
  on_failure_(instance, error);
}

bool Models::has_passed(const Instance& instance, Duration limit) const {
  if (parent_.now() >= instance.since + limit) return true;
  parent_.wake_by(instance.since + limit);
  return false;
}

void Models::apply_time_limits(Instance& instance) {
  const ModelsConfig& limits = parent_.config().models;
  switch (instance.phase) {
    case Phase::measuring:
    case Phase::loading: {
      if (!has_passed(instance, limits.load_limit)) return;
      const Error error(ErrorCode::model_unavailable, "the model did not load within load_limit (" +
                                                          config::duration_text(limits.load_limit) +
                                                          ")");
      if (instance.replicas.empty()) return fail(instance, error);
      Replicas::fail_those_in(instance.phase, instance, error);
      follow_replicas(instance);
      return parent_.wake_by(parent_.now());  // For the limit of its next phase.
    }
    case Phase::awaiting_room:
      if (!instance.is_worth_loading()) instance.closed = true;
      if (!has_passed(instance, limits.room_wait)) return;
      return fail(instance,
                  Error(ErrorCode::overloaded, "other models did not make room within room_wait (" +
                                                   config::duration_text(limits.room_wait) + ")"));
    case Phase::ready:
      if (instance.is_used() || instance.pinned || limits.idle_unload == Duration()) return;
      if (has_passed(instance, limits.idle_unload)) instance.closed = true;
      return;
    case Phase::failed:
      return;
  }
}

void Models::make_room_for(const Instance& newcomer) {
  std::size_t staying = 0;
  std::vector<Resident> residents;
  for (const Instance& other : instances_) {
    if (other.closed || other.phase < Phase::loading) continue;
    staying += other.bytes();
    if (other.phase != Phase::ready) continue;
    // What it replaces has to go anyway.
    residents.push_back(
        other.id < newcomer.id && other.is_of(newcomer.key())
            ? Resident{other.id, other.bytes(), false, false, TimePoint::min()}
            : Resident{other.id, other.bytes(), other.is_used(), other.pinned, other.since});
  }
  const std::size_t free = loading_.budget() - staying;
  if (newcomer.bytes() <= free) return;
  for (const InstanceId id : choose_evictions(std::move(residents), newcomer.bytes() - free)) {
    close(id);
  }
}

/// Nobody takes memory ahead of the first in the queue, or small models could starve a large one.
void Models::load_those_that_fit() {
  bool queue_is_held = false;
  for (Instance& instance : instances_) {
    if (instance.phase != Phase::awaiting_room || !instance.is_worth_loading()) continue;
    const bool follows_own_load = std::ranges::any_of(instances_, [&](const Instance& other) {
      return other.phase == Phase::loading && other.is_of(instance.key());
    });
    if (follows_own_load || (queue_is_held && instance.bytes() > 0)) continue;
    if (instance.bytes() > loading_.budget() - loading_.used_bytes()) {
      make_room_for(instance);
      queue_is_held = true;
      continue;
    }
    enter(instance, Phase::loading);
    replicas_.load(instance);
    apply_time_limits(instance);
  }
}

/// Only loaded ones count, so that a mistyped name costs no other model its place.
void Models::close_those_beyond_max_models() {
  std::vector<Resident> residents;
  for (const Instance& instance : instances_) {
    if (instance.closed || instance.phase != Phase::ready) continue;
    residents.push_back({instance.id, 1, instance.is_used(), instance.pinned, instance.since});
  }
  const std::size_t most = parent_.config().models.max_models;
  if (residents.size() <= most) return;
  for (const InstanceId id : choose_evictions(residents, residents.size() - most)) close(id);
}

bool Models::room_is_wanted() const {
  return std::ranges::count(instances_, Phase::awaiting_room, &Instance::phase) > 0;
}

void Models::tend(bool all_have_entered) {
  for (Instance& instance : instances_) {
    if (all_have_entered && current_.at(instance.endpoint->kind) != instance.endpoint)
      instance.closed = true;
    follow_replicas(instance);
    apply_time_limits(instance);
  }
  close_those_beyond_max_models();
  load_those_that_fit();
  instances_.remove_if([&](Instance& instance) {
    if (!instance.closed || instance.is_used()) return false;
    for (const Instance::Replica& replica : instance.replicas) {
      for (const Instance::Worker& worker : replica.workers) {
        if (worker.actor) caf::anon_send_exit(worker.actor, caf::exit_reason::user_shutdown);
      }
    }
    for (const Remote& remote : instance.remotes) {
      if (remote.node != nullptr) caf::anon_send(remote.node->link, DropModel{remote.id});
    }
    for (const auto& token : instance.awaiting_unload)
      loading_.hold_until_unloaded(*instance.endpoint, instance.name, token, instance.id);
    return true;
  });
}

void Models::report(State& state) const {
  state.generation = generation_;
  state.memory_bytes = loading_.used_bytes();
  for (const Instance& instance : instances_) state.models.push_back(state_of(instance));
}

}  // namespace troupe::actors
