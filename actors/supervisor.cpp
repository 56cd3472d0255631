#include <map>
#include <unordered_map>

#include "actors/actor_base.hpp"
#include "actors/policy/order.hpp"

namespace troupe::actors {
namespace {

/// Admits requests, groups them by model, shares out each model's slots for segments, and tells
/// the requests concerned when a part fails.
class Supervisor final : public ActorBase<Supervisor, SupervisorActor> {
 public:
  Supervisor(caf::actor_config& actor_config, SharedEnvironment environment)
      : ActorBase(actor_config, std::move(environment)) {}

  void start() {}

  void on_down(const caf::down_msg& down) {
    const Error error(ErrorCode::internal, "a part of the runtime died: " + to_string(down.reason));
    std::erase_if(devices_, [&](const auto& entry) { return entry.second == down.source; });
    std::vector<ModelKey> lost;
    for (const auto& [key, group] : groups_) {
      if (group.session == down.source || kinds_.at(key.kind).actor == down.source) {
        lost.push_back(key);
      }
    }
    for (const auto& key : lost) fail_group(key, error);
    for (auto& [name, kind] : kinds_) {
      if (kind.actor == down.source) kind.actor = nullptr;
    }
  }

  void on_exit() override {
    requests_.clear();
    groups_.clear();
    kinds_.clear();
    devices_.clear();
  }

  void on(AddAdapter& add) { kinds_[add.kind].adapter = std::move(add.adapter); }

  void on(Preload& preload) {
    Group& group = group_for(preload.key);
    if (group.session) return preload.loaded->set_value();
    group.preloads.push_back(std::move(preload.loaded));
  }

  void on(Admit& admit) {
    if (std::ssize(requests_) >= config().max_requests) {
      const auto limit = std::to_string(config().max_requests);
      return send(
          admit.request,
          End{{Error(ErrorCode::overloaded, "the limit of " + limit + " requests is reached")}});
    }
    requests_[admit.id] = {admit.request, &group_for(admit.key)};
    send(admit.request, Admitted{});
  }

  void on(WantSlot& want) {
    Live* request = live(want.claim.segment.request);
    if (request == nullptr) return;
    request->wanted = want.claim;
    request->group->waiting.push(want.claim);
    grant_slots(*request->group);
  }

  void on(ReleaseSlot& release) {
    Live* request = live(release.id);
    if (request == nullptr) return;
    --request->slots;
    --request->group->slots;
    grant_slots(*request->group);
  }

  void on(RunSegment& run) {
    const Live* request = live(run.claim.segment.request);
    if (request == nullptr) return;
    send(request->group->session, StartSegment{run.claim, std::move(run.payload), request->actor});
  }

  void on(Retire& retire) {
    if (const Live* request = live(retire.id)) {
      Group& group = *request->group;
      if (request->wanted) group.waiting.erase(*request->wanted);
      if (request->slots > 0) send(group.session, Withdraw{retire.id});
      group.slots -= request->slots;
      grant_slots(group);
    }
    requests_.erase(retire.id);
    if (stopping_ && requests_.empty()) quit();
  }

  void on(ModelLoaded& loaded) {
    if (!groups_.contains(loaded.key)) return;
    if (loaded.error) return fail_group(loaded.key, *loaded.error);
    DeviceActor& device = devices_[loaded.device];
    if (!device) {
      device = spawn_device(system(), environment(), handle());
      monitor(device);
    }
    send(kinds_.at(loaded.key.kind).actor, OpenSession{loaded.key.model, device});
  }

  void on(SessionOpened& opened) {
    const auto found = groups_.find(opened.key);
    if (found == groups_.end()) return;
    Group& group = found->second;
    group.session = opened.session;
    monitor(group.session);
    for (const auto& loaded : std::exchange(group.preloads, {})) loaded->set_value();
    grant_slots(group);
  }

  void on(Stop /*unused*/) {
    stopping_ = true;
    const Error error(ErrorCode::stopped, "the runtime was stopped");
    while (!groups_.empty()) fail_group(ModelKey(groups_.begin()->first), error);
    if (requests_.empty()) quit();
  }

 private:
  struct Kind {
    std::shared_ptr<Adapter> adapter;
    AdapterActor actor;  // Started when it is needed, also after it has died.
  };

  /// The requests for one model. A slot is the right to one segment, cut or running.
  struct Group {
    ClaimQueue waiting;
    SessionActor session;  // Null while the model loads.
    int slots = 0;
    std::vector<std::shared_ptr<std::promise<void>>> preloads;
  };

  struct Live {
    RequestActor actor;
    Group* group = nullptr;  // Null once it has been told to end.
    int slots = 0;
    std::optional<Claim> wanted;
  };

  Live* live(RequestId id) {
    const auto found = requests_.find(id);
    return found != requests_.end() && found->second.group != nullptr ? &found->second : nullptr;
  }

  Group& group_for(const ModelKey& key) {
    if (const auto found = groups_.find(key); found != groups_.end()) return found->second;
    Kind& kind = kinds_.at(key.kind);
    if (!kind.actor) {
      kind.actor = spawn_adapter(system(), environment(), {key.kind, kind.adapter, handle()});
      monitor(kind.actor);
    }
    send(kind.actor, LoadModel{key.model});
    return groups_.emplace(key, Group{ClaimQueue(config().scheduling)}).first->second;
  }

  void grant_slots(Group& group) {
    const int limit = config().max_batch + config().segments_ahead;
    for (; group.session && group.slots < limit && !group.waiting.empty(); ++group.slots) {
      const Claim claim = group.waiting.first(now());
      group.waiting.erase(claim);
      Live& request = requests_.at(claim.segment.request);
      request.wanted.reset();
      ++request.slots;
      send(request.actor, SlotGranted{});
    }
  }

  /// Ends a model's requests. The next request for it loads it again.
  void fail_group(const ModelKey& key, const Error& error) {
    Group& group = groups_.at(key);
    for (auto& [id, request] : requests_) {
      if (request.group != &group) continue;
      request.group = nullptr;
      send(request.actor, End{{error}});
    }
    for (const auto& loaded : group.preloads) loaded->set_exception(std::make_exception_ptr(error));
    groups_.erase(key);
  }

  std::map<std::string, Kind> kinds_;
  std::map<std::string, DeviceActor> devices_;
  std::map<ModelKey, Group> groups_;
  std::unordered_map<RequestId, Live> requests_;
  bool stopping_ = false;
};

}  // namespace

SupervisorActor spawn_supervisor(caf::actor_system& system, SharedEnvironment environment) {
  return system.spawn<Supervisor>(std::move(environment));
}

}  // namespace troupe::actors
