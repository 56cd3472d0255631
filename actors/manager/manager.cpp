#include "actors/actor_base.hpp"
#include "actors/manager/fingerprints.hpp"
#include "actors/manager/replicas.hpp"
#include "actors/policy/eviction.hpp"
#include "config/units.hpp"

namespace troupe::actors {
namespace {

/// Decides which models are in memory. The supervisor routes requests by a copy of the instances,
/// so an instance goes in two steps: it is closed here, and dropped once the supervisor reports it
/// drained. A request that reaches it in between is served as usual.
class ModelManager final : public ActorBase<ModelManager, ModelManagerActor> {
 public:
  static constexpr const char* role = "troupe.manager";

  ModelManager(caf::actor_config& actor_config, SharedEnvironment environment,
               SupervisorActor owner)
      : ActorBase(actor_config, std::move(environment)), owner_(std::move(owner)) {}

  void start() {
    watch(owner_);
    replicas_ = std::make_unique<Replicas>(environment(), handle(), while_alive());
  }

  void on_down(const caf::down_msg& /*down*/) { quit(); }

  void let_go() {
    instances_.clear();
    replicas_ = nullptr;
    news_ = {};
    owner_ = nullptr;
    answer_callers();
  }

  void on(OpenModel& open) {
    news_.is_answer = true;
    news_.refusal = error_from([&] { create_within_limit(open.model).usage.has_requests = true; });
  }

  void on(ManageModel& manage) {
    news_.is_answer = true;
    if (manage.action == ManageModel::Action::unpin) return unpin(manage);
    if (manage.action == ManageModel::Action::unload) return unload(manage);
    const auto error = error_from([&] {
      const bool reload = manage.action == ManageModel::Action::reload;
      ManagedInstance& instance =
          reload ? next_generation(manage.model) : find_or_create(manage.model);
      instance.pinned = instance.pinned || !reload;
      instance.awaiting_load.push_back(manage.done);
      if (instance.phase == ModelPhase::ready) end_waits_for_load(instance);
    });
    if (error) answers_.emplace_back(manage.done, error);
  }

  void on(ModelUsage& usage) {
    ManagedInstance* instance = find(usage.id);
    if (instance == nullptr) return;
    if (instance->phase == ModelPhase::ready && instance->usage.has_requests && !usage.has_requests)
      instance->since = now();
    if (usage.is_replaced) instance->closed = true;
    instance->usage = std::move(usage);
  }

  void on(Identified& identified) {
    ManagedInstance* instance = find(identified.id);
    if (instance == nullptr || instance->phase == ModelPhase::failed) return;
    if (identified.error) return fail(*instance, *identified.error);
    const WantedFingerprint& wanted = instance->wanted_fingerprint;
    if (wanted && wanted != identified.fingerprint)
      return fail(*instance, fingerprint_mismatch(instance->name, *wanted, identified.fingerprint));
    instance->fingerprint = std::move(identified.fingerprint);
    if (instance->endpoint->local_work) replicas_->place(*instance);
  }

  void on(Measured& measured) { replicas_->on(instances_, measured); }
  void on(LoadEnded& ended) { replicas_->on(instances_, ended); }
  void on(Unloaded& unloaded) { replicas_->on(unloaded); }
  void on(DeviceBroken& broken) { replicas_->on(broken); }
  void on(DeviceTrouble& trouble) { replicas_->on(trouble); }

  void settle() {
    clear_alarm();
    for (ManagedInstance& instance : instances_) {
      follow_replicas(instance);
      apply_time_limits(instance);
    }
    close_those_beyond_max_models();
    load_those_that_fit();
    instances_.remove_if([&](const ManagedInstance& instance) {
      if (!instance.usage.is_drained || instance.is_used()) return false;
      for (const auto& waiter : instance.awaiting_unload)
        replicas_->hold_until_unloaded(instance, waiter, instance.id);
      return true;
    });
    tell_supervisor();
    answer_callers();  // Only now, so that a caller's next request finds the supervisor up to date.
  }

 private:
  void tell_supervisor() {
    const auto changing = [](const ModelInstance& each) {
      return std::tie(each.id, each.phase, each.closed, each.fingerprint, each.replicas);
    };
    if (!news_.is_answer && news_.memory_bytes == replicas_->used_bytes() &&
        news_.lost_devices == replicas_->lost_devices() &&
        std::ranges::equal(instances_, news_.instances, {}, changing, changing))
      return;
    news_.instances.assign(instances_.begin(), instances_.end());
    news_.lost_devices = replicas_->lost_devices();
    news_.memory_bytes = replicas_->used_bytes();
    send(owner_, news_);
    news_.is_answer = false;
  }

  void answer_callers() {
    for (const auto& [awaited, error] : std::exchange(answers_, {})) awaited->settle(error);
  }

  void end_waits_for_load(ManagedInstance& instance) {
    for (const auto& awaited : std::exchange(instance.awaiting_load, {}))
      answers_.emplace_back(awaited, instance.failure);
  }

  ManagedInstance* find(InstanceId id) {
    const auto found = std::ranges::find(instances_, id, &ManagedInstance::id);
    return found == instances_.end() ? nullptr : &*found;
  }

  ManagedInstance& create(const ModelKey& key) {
    ManagedInstance& instance = instances_.emplace_back(ManagedInstance{{key, ++last_id_}});
    enter(instance, ModelPhase::measuring);
    instance.awaits_fingerprint() ? identify(instance) : replicas_->place(instance);
    return instance;
  }

  void identify(const ModelInstance& instance) {
    run_on(*environment()->loaders, [id = instance.id, endpoint = instance.endpoint,
                                     name = instance.name] {
      Identified done{id};
      done.error = error_from([&] { done.fingerprint = endpoint->adapter->fingerprint(name); });
      return done;
    });
  }

  ManagedInstance& create_within_limit(const ModelKey& key) {
    const auto in_use = std::ranges::count_if(instances_, [](const ManagedInstance& each) {
      return !each.closed && (each.is_used() || each.phase != ModelPhase::ready);
    });
    const int most = config().models.max_models;
    if (in_use < most) return create(key);
    throw Error(ErrorCode::overloaded, "max_models (" + std::to_string(most) + ") are in use");
  }

  ManagedInstance& find_or_create(const ModelKey& key) {
    for (ManagedInstance& instance : instances_) {
      if (!instance.closed && instance.is_of(key)) return instance;
    }
    return create_within_limit(key);
  }

  ManagedInstance& next_generation(const ModelKey& key) {
    ManagedInstance* newest = &find_or_create(key);
    for (ManagedInstance& instance : instances_) {
      if (!instance.closed && instance.is_of(key)) newest = &instance;
    }
    // A load that has begun may have read the old weights already.
    if (newest->phase < ModelPhase::loading && !newest->fingerprint) return *newest;
    ManagedInstance& next = create(key);
    next.pinned = newest->pinned;
    return next;
  }

  void unload(const ManageModel& manage) {
    const std::shared_ptr<void> waiter(
        nullptr, [this, done = manage.done](void*) { answers_.emplace_back(done, std::nullopt); });
    replicas_->hold_until_unloaded(manage.model, waiter);
    for (ManagedInstance& instance : instances_) {
      if (!instance.is_of(manage.model)) continue;
      // Otherwise each load and unload would leave an instance waiting behind a load that hangs.
      if (instance.usage.is_drained && instance.phase < ModelPhase::loading)
        fail(instance, Error(ErrorCode::model_unavailable, "the model was unloaded meanwhile"));
      instance.closed = true;
      instance.awaiting_unload.push_back(waiter);
    }
  }

  void unpin(const ManageModel& manage) {
    for (ManagedInstance& instance : instances_) {
      if (!instance.is_of(manage.model)) continue;
      instance.pinned = false;
      if (instance.phase == ModelPhase::ready) instance.since = now();
    }
    answers_.emplace_back(manage.done, std::nullopt);
  }

  /// An instance is in the earliest phase that any of its replicas is in.
  void follow_replicas(ManagedInstance& instance) {
    if (instance.phase == ModelPhase::failed || instance.awaits_fingerprint()) return;
    if (!instance.endpoint->local_work) return follow_nodes(instance);
    replicas_->drop_hopeless(instance);
    const ModelPhase phase =
        std::ranges::min_element(instance.replicas, {}, &ModelReplica::phase)->phase;
    if (phase == instance.phase) return;
    if (phase == ModelPhase::ready) return make_ready(instance);
    if (phase != ModelPhase::failed) return enter(instance, phase);
    if (instance.is_worth_loading() && replicas_->replace(instance))
      return enter(instance, ModelPhase::measuring);
    if (instance.generation > 0 && instance.usage.is_on_a_node) {
      if (instance.phase != ModelPhase::ready) enter(instance, ModelPhase::ready);
    } else if (instance.is_worth_loading()) {
      fail(instance, replicas_->error_of(instance));
    } else {
      instance.closed = true;  // Not failed: a request may be on its way, and should get a spare.
    }
  }

  /// With no replica of its own it is ready at once, unless it would displace one that nodes serve.
  void follow_nodes(ManagedInstance& instance) {
    if (instance.phase == ModelPhase::ready) return;
    const bool displaces = std::ranges::any_of(instances_, [&](const ManagedInstance& older) {
      return older.id < instance.id && !older.closed && older.is_of(instance) &&
             older.usage.is_on_a_node;
    });
    if (!displaces || instance.usage.is_on_a_node) return make_ready(instance);
    if (!instance.usage.refusal.empty())
      fail(instance, Error(ErrorCode::model_unavailable, instance.usage.refusal));
  }

  void enter(ManagedInstance& instance, ModelPhase phase) {
    instance.phase = phase;
    instance.since = now();
  }

  void make_ready(ManagedInstance& instance) {
    instance.generation = ++news_.generation;
    enter(instance, ModelPhase::ready);
    for (ManagedInstance& older : instances_) {
      if (older.id >= instance.id || !older.is_of(instance)) continue;
      if (!std::exchange(older.closed, true) && older.pinned) instance.pinned = true;
    }
    end_waits_for_load(instance);
  }

  void fail(ManagedInstance& instance, const Error& error) {
    enter(instance, ModelPhase::failed);
    instance.closed = true;
    instance.failure = error;
    end_waits_for_load(instance);
  }

  bool has_passed(const ManagedInstance& instance, Duration limit) {
    if (now() >= instance.since + limit) return true;
    wake_by(instance.since + limit);
    return false;
  }

  void apply_time_limits(ManagedInstance& instance) {
    const ModelsConfig& limits = config().models;
    if (instance.phase == ModelPhase::ready) {
      if (instance.is_used() || instance.pinned || limits.idle_unload == Duration()) return;
      if (has_passed(instance, limits.idle_unload)) instance.closed = true;
    } else if (instance.phase == ModelPhase::awaiting_room) {
      if (!instance.is_worth_loading()) instance.closed = true;
      if (!has_passed(instance, limits.room_wait)) return;
      fail(instance,
           Error(ErrorCode::overloaded, "other models did not make room within room_wait (" +
                                            config::duration_text(limits.room_wait) + ")"));
    } else if (instance.phase != ModelPhase::failed && has_passed(instance, limits.load_limit)) {
      const Error error(ErrorCode::model_unavailable, "the model did not load within load_limit (" +
                                                          config::duration_text(limits.load_limit) +
                                                          ")");
      if (instance.replicas.empty()) return fail(instance, error);
      for (ModelReplica& replica : instance.replicas) {
        if (replica.phase == instance.phase) Replicas::fail(replica, error);
      }
      follow_replicas(instance);
      wake_by(now());  // For the limit of its next phase.
    }
  }

  void evict(std::vector<Resident> residents, std::size_t amount) {
    for (const InstanceId id : choose_evictions(std::move(residents), amount))
      find(id)->closed = true;
  }

  void make_room_for(const ManagedInstance& newcomer) {
    std::size_t staying = 0;
    std::vector<Resident> residents;
    for (const ManagedInstance& other : instances_) {
      if (other.closed || other.phase < ModelPhase::loading) continue;
      staying += other.bytes();
      if (other.phase != ModelPhase::ready) continue;
      // An older generation of the newcomer goes first, since it has to go anyway.
      residents.push_back(
          other.id < newcomer.id && other.is_of(newcomer)
              ? Resident{other.id, other.bytes(), false, false, TimePoint::min()}
              : Resident{other.id, other.bytes(), other.is_used(), other.pinned, other.since});
    }
    const std::size_t free = replicas_->budget() - staying;
    if (newcomer.bytes() > free) evict(std::move(residents), newcomer.bytes() - free);
  }

  /// They take memory in the order of their arrival, or small models could starve a large one.
  void load_those_that_fit() {
    bool one_waits = false;
    for (ManagedInstance& instance : instances_) {
      if (instance.phase != ModelPhase::awaiting_room || !instance.is_worth_loading()) continue;
      const bool follows_own_load =
          std::ranges::any_of(instances_, [&](const ModelInstance& other) {
            return other.phase == ModelPhase::loading && other.is_of(instance);
          });
      if (follows_own_load || (one_waits && instance.bytes() > 0)) continue;
      if (instance.bytes() > replicas_->budget() - replicas_->used_bytes()) {
        make_room_for(instance);
        one_waits = true;
        continue;
      }
      enter(instance, ModelPhase::loading);
      for (ModelReplica& replica : instance.replicas) {
        if (replica.phase == ModelPhase::awaiting_room)
          replicas_->load(instance, replica, sender_of(Unloaded{replica.id}));
      }
      apply_time_limits(instance);
    }
  }

  /// Only loaded ones count, so that a mistyped name costs no other model its place.
  void close_those_beyond_max_models() {
    std::vector<Resident> residents;
    for (const ManagedInstance& instance : instances_) {
      if (instance.closed || instance.phase != ModelPhase::ready) continue;
      residents.push_back({instance.id, 1, instance.is_used(), instance.pinned, instance.since});
    }
    const std::size_t most = config().models.max_models;
    if (residents.size() > most) evict(residents, residents.size() - most);
  }

  SupervisorActor owner_;
  std::vector<std::pair<std::shared_ptr<Awaited>, std::optional<Error>>>
      answers_;  // Not yet given.
  std::unique_ptr<Replicas> replicas_;
  std::list<ManagedInstance> instances_;  // Oldest first.
  ModelsChanged news_;                    // Between messages, what the supervisor was last told.
  InstanceId last_id_ = 0;
};

}  // namespace

ModelManagerActor spawn_model_manager(caf::actor_system& system, SharedEnvironment environment,
                                      SupervisorActor owner) {
  return system.spawn<ModelManager>(std::move(environment), std::move(owner));
}

}  // namespace troupe::actors
