#pragma once

#include <list>

#include "actors/actor_base.hpp"
#include "config/machine.hpp"
#include "config/units.hpp"
#include "config/validate.hpp"

namespace troupe::actors {

/// An instance, with what only the model manager knows of it.
struct ManagedInstance : ModelInstance {
  ModelUsage usage;
  TimePoint since;      ///< When it entered its phase, or last became idle.
  bool pinned = false;  ///< Loaded ahead, so it stays when idle.
  int losses = 0;       ///< Replicas that were lost with their devices.
  std::vector<std::shared_ptr<Awaited>> awaiting_load;
  std::vector<std::shared_ptr<void>> awaiting_unload;

  bool is_used() const { return usage.has_requests || !awaiting_load.empty(); }
  bool is_worth_loading() const { return is_used() || (pinned && !closed); }
  bool is_measuring() const {
    return std::ranges::count(replicas, ModelPhase::measuring, &ModelReplica::phase) > 0;
  }
};

inline ModelReplica* find_replica(std::list<ManagedInstance>& instances, LoadId id,
                                  ModelPhase phase) {
  for (ManagedInstance& instance : instances) {
    for (ModelReplica& replica : instance.replicas) {
      if (replica.id == id && replica.phase == phase) return &replica;
    }
  }
  return nullptr;
}

inline void load_into(LoadedModel& loaded, const std::string& device, int max_batch,
                      int prepare_batch) {
  loaded.model = loaded.endpoint->adapter->load({loaded.name, device});
  if (!loaded.model) throw Error(ErrorCode::model_unavailable, "there is no model " + loaded.name);
  Model::Limits& limits = loaded.limits = loaded.model->limits();
  if (!device.empty()) limits.device = device;
  loaded.has_own_batch_limit = limits.max_batch > 0;
  const auto lower = [](int& own, int most) { own = own > 0 ? std::min(own, most) : most; };
  lower(limits.max_batch,
        max_batch > 0 ? max_batch : std::clamp(limits.usual_batch, 1, config::largest_batch));
  lower(limits.prepare_batch, prepare_batch);
}

/// Decides which devices hold an instance, has its replicas measured and loaded on executors, and
/// counts their memory until they are destroyed.
class Replicas {
 public:
  Replicas(SharedEnvironment environment, ModelManagerActor manager, std::weak_ptr<void> alive)
      : environment_(std::move(environment)),
        manager_(std::move(manager)),
        alive_(std::move(alive)),
        budget_(environment_->config.models.memory_budget) {
    if (budget_ == 0) budget_ = config::usable_memory();
  }

  /// Starts to measure one for each device of the placement.
  void place(ManagedInstance& instance) {
    const std::vector<std::string>& devices = instance.endpoint->placement.devices;
    if (devices.empty()) instance.replicas.push_back(start(instance, {}, std::nullopt));
    for (const std::string& device : devices) {
      // Only a loss counts here, since a device with any other problem may come back.
      const auto loss = is_lost(device) ? problem_of(device) : std::nullopt;
      instance.replicas.push_back(start(instance, device, loss));
    }
  }

  /// For an instance that has none left: another try on a device that is left, or else a spare.
  /// Returns whether one is now being measured.
  bool replace(ManagedInstance& instance) { return try_again(instance) || place_spare(instance); }

  /// `on_destroyed` must lead to `on(Unloaded)`.
  void load(const ModelInstance& instance, ModelReplica& replica,
            std::function<void()> on_destroyed) {
    replica.phase = ModelPhase::loading;
    in_memory_[replica.id] = {instance.id, instance.endpoint->kind, instance.name, replica.bytes};
    const std::shared_ptr<void> room(nullptr, [tell = std::move(on_destroyed)](void*) { tell(); });
    auto loaded = released_on(
        environment_->unloaders,
        std::make_shared<LoadedModel>(instance.endpoint, room, replica.id, instance.name));
    const RuntimeConfig& config = environment_->config;
    run_for(manager_, alive_, *environment_->loaders,
            [loaded = std::move(loaded), device = replica.device, max_batch = config.max_batch,
             prepare_batch = config.scheduling.prepare_batch_max_items] {
              return LoadEnded{loaded->id, device, loaded, outcome_of([&] {
                                 load_into(*loaded, device, max_batch, prepare_batch);
                               })};
            });
  }

  void on(std::list<ManagedInstance>& instances, const Measured& measured) {
    ModelReplica* replica = find_replica(instances, measured.id, ModelPhase::measuring);
    if (!note_outcome(replica, measured.device, measured.outcome)) return;
    replica->phase = ModelPhase::awaiting_room;
    replica->bytes = measured.bytes;
  }

  void on(std::list<ManagedInstance>& instances, LoadEnded& ended) {
    ModelReplica* replica = find_replica(instances, ended.id, ModelPhase::loading);
    if (!note_outcome(replica, ended.device, ended.outcome)) return;
    replica->phase = ModelPhase::ready;
    replica->model = std::move(ended.model);
    replica->device = replica->model->limits.device;
    replica->has_own_batch_limit = replica->model->has_own_batch_limit;
  }

  void on(const Unloaded& unloaded) { in_memory_.erase(unloaded.id); }
  void on(const DeviceBroken& broken) { lost_devices_.emplace(broken.name, broken.reason); }
  void on(const DeviceTrouble& trouble) { troubles_[trouble.name] = trouble; }

  /// Fails those whose device is lost, and those that could never fit beside the earlier ones.
  void drop_hopeless(ManagedInstance& instance) const {
    const bool all_measured = !instance.is_measuring();
    std::size_t taken = 0;
    for (ModelReplica& replica : instance.replicas) {
      if (replica.phase == ModelPhase::failed) continue;
      if (is_lost(replica.device)) {
        ++instance.losses;
        fail(replica, problem_of(replica.device));
      } else if (all_measured && replica.bytes > budget_ - taken) {
        fail(replica, Error(ErrorCode::model_unavailable,
                            "the model needs " + config::size_text(taken + replica.bytes) +
                                (taken > 0 ? " with this replica" : "") +
                                ", and memory_budget is " + config::size_text(budget_)));
      }
      taken += replica.bytes;
    }
  }

  /// Its model is destroyed once its workers have gone too.
  static void fail(ModelReplica& replica, const std::optional<Error>& problem) {
    replica.phase = ModelPhase::failed;
    replica.problem = problem;
    replica.bytes = 0;
    replica.model = nullptr;
  }

  /// For an instance that has none left: the first error that is not the loss of a device.
  Error error_of(const ModelInstance& instance) const {
    std::string losses;
    for (const ModelReplica& replica : instance.replicas) {
      if (!replica.problem) continue;
      if (!is_lost(replica.device)) return *replica.problem;
      losses.append("; ").append(replica.problem->what());
    }
    return DeviceLost("no device is left for the model" + losses);
  }

  /// Holds `waiter` until the memory of that model's instances, up to `last`, is free.
  void hold_until_unloaded(const ModelKey& model, const std::shared_ptr<void>& waiter,
                           InstanceId last = std::numeric_limits<InstanceId>::max()) {
    for (auto& [id, replica] : in_memory_) {
      if (replica.instance <= last && replica.kind == model.endpoint->kind &&
          replica.name == model.name)
        replica.waiters.push_back(waiter);
    }
  }

  std::size_t budget() const { return budget_; }
  std::size_t used_bytes() const {
    std::size_t bytes = 0;
    for (const auto& [id, replica] : in_memory_) bytes += replica.bytes;
    return bytes;
  }

  const std::map<std::string, std::string>& lost_devices() const { return lost_devices_; }

 private:
  struct InMemory {
    InstanceId instance = 0;
    std::string kind;
    std::string name;
    std::size_t bytes = 0;
    std::vector<std::shared_ptr<void>> waiters;
  };

  bool is_lost(const std::string& device) const { return lost_devices_.contains(device); }
  std::optional<Error> problem_of(const std::string& device) const {
    if (is_lost(device)) return loss_of(device, lost_devices_.at(device));
    const auto found = troubles_.find(device);
    if (found == troubles_.end() || environment_->executors->now() >= found->second.until)
      return {};
    return found->second.problem;
  }

  ModelReplica start(const ManagedInstance& instance, const std::string& device,
                     const std::optional<Error>& problem) {
    ModelReplica replica{.id = ++last_id_, .device = device, .losses_before = instance.losses};
    auto measure = [id = replica.id, endpoint = instance.endpoint,
                    asked = Replica{instance.name, device}] {
      Measured measured{id, asked.device};
      measured.outcome =
          outcome_of([&] { measured.bytes = endpoint->adapter->memory_bytes(asked); });
      return measured;
    };
    problem ? fail(replica, problem)
            : run_for(manager_, alive_, *environment_->loaders, std::move(measure));
    return replica;
  }

  /// A failed replica gets one more try after each loss, which may have freed the memory it lacked.
  bool try_again(ManagedInstance& instance) {
    for (ModelReplica& replica :
         std::span(instance.replicas).first(instance.endpoint->placement.devices.size())) {
      if (replica.losses_before < instance.losses && !is_lost(replica.device))
        replica = start(instance, replica.device, std::nullopt);
    }
    return instance.is_measuring();
  }

  bool place_spare(ManagedInstance& instance) {
    const auto& [devices, spares, falls_back] = instance.endpoint->placement;
    // A model that has never loaded, as under a mistyped name, gets no spare.
    const auto is_gone = [&](const std::string& device) { return is_lost(device); };
    if (instance.generation == 0 && !falls_back && !std::ranges::all_of(devices, is_gone))
      return false;
    while (instance.replicas.size() < devices.size() + spares.size()) {
      const std::string& spare = spares[instance.replicas.size() - devices.size()];
      instance.replicas.push_back(start(instance, spare, problem_of(spare)));
      if (instance.is_measuring()) return true;
    }
    return false;
  }

  /// `replica` is null if it has failed or gone meanwhile. Returns whether it goes on.
  bool note_outcome(ModelReplica* replica, const std::string& device, const Outcome& outcome) {
    if (!outcome.error) return replica != nullptr;
    if (outcome.device_lost && !device.empty()) {
      on(DeviceBroken{device, outcome.error->what()});  // `drop_hopeless` fails its replicas.
    } else if (replica != nullptr) {
      fail(*replica, outcome.error);
    }
    return false;
  }

  SharedEnvironment environment_;
  ModelManagerActor manager_;
  std::weak_ptr<void> alive_;
  std::size_t budget_;
  std::map<LoadId, InMemory> in_memory_;
  std::map<std::string, std::string> lost_devices_;
  std::map<std::string, DeviceTrouble> troubles_;
  LoadId last_id_ = 0;
};

}  // namespace troupe::actors
