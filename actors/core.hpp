#pragma once

#include <map>
#include <mutex>

#include "actors/spawn.hpp"

namespace troupe::actors {

class OwnSystem;

/// What is behind a `Runtime`: its actors, and the way in to them from any thread.
class Core {
 public:
  enum class Reader { handle, callback, future };

  Core(const Host& host, const RuntimeConfig& config);
  ~Core();

  caf::actor_system& system() const { return system_; }
  const SharedEnvironment& environment() const { return environment_; }
  const SupervisorActor& supervisor() const { return supervisor_; }

  void add_adapter(const std::string& kind, std::shared_ptr<Adapter> adapter);
  /// From now on, kinds that have a codec may run on nodes. Their models are loaded anew.
  void take_nodes(bool local_work);
  /// Throws `Error` for an unknown kind.
  std::shared_ptr<const Endpoint> endpoint_for(const std::string& kind);
  /// Gives the submission its channel, under `id`. Throws `Error` past `max_requests`.
  std::shared_ptr<Channel> admit(std::shared_ptr<Submission> submission, std::string id,
                                 Channel::OnReady on_ready, Reader reader);

  std::future<void> manage(ManageModel::Action action, ModelKey model,
                           std::function<void()> on_done = {}) const;
  void begin_stop(Milliseconds drain);
  void stop(Milliseconds drain);

 private:
  void require_running() const;
  std::shared_ptr<Adapter> lease(std::shared_ptr<Adapter> adapter);
  void set_endpoint(Endpoint endpoint);

  std::unique_ptr<OwnSystem> own_system_;
  caf::actor_system& system_;
  SharedEnvironment environment_;
  SupervisorActor supervisor_;
  std::shared_ptr<UseCounter> requests_in_use_ = std::make_shared<UseCounter>();
  std::shared_ptr<UseCounter> adapters_in_use_ = std::make_shared<UseCounter>();
  std::once_flag closed_;

  std::mutex mutex_;
  Endpoints endpoints_;
  std::map<const Adapter*, std::weak_ptr<Adapter>> leases_;
  bool takes_nodes_ = false;
  bool local_work_ = true;
  bool stopping_ = false;
};

}  // namespace troupe::actors
