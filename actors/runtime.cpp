#include "troupe/runtime.hpp"

#include <atomic>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/send.hpp>
#include <map>
#include <shared_mutex>

#include "actors/spawn.hpp"
#include "config/validate.hpp"

namespace troupe {
namespace {

struct ActorConfig : caf::actor_system_config {
  ActorConfig() {
    // The default scheduler polls. With two threads, one slow handler stalls nobody.
    set("scheduler.policy", caf::atom("sharing"));
    set("scheduler.max-threads", 2);
  }
};

}  // namespace

struct Runtime::System {
  ActorConfig actor_config;
  caf::actor_system actors{actor_config};
  std::shared_ptr<actors::ThreadExecutors> executors = std::make_shared<actors::ThreadExecutors>();
  actors::SharedEnvironment environment;
  std::atomic<messages::RequestId> last_id = 0;
  std::once_flag stopped;

  // Held while sending, so that nothing reaches the supervisor after `Stop`.
  std::shared_mutex mutex;
  messages::SupervisorActor supervisor;
  std::map<std::string, std::shared_ptr<Adapter>> adapters;

  void require_running() const {
    if (!supervisor) throw Error(ErrorCode::stopped, "the runtime has been stopped");
  }

  Adapter& adapter_for(const std::string& kind) const {
    require_running();
    const auto found = adapters.find(kind);
    if (found == adapters.end()) {
      throw Error(ErrorCode::invalid_input, "no adapter serves the kind \"" + kind + "\"");
    }
    return *found->second;
  }
};

Runtime::Runtime(const RuntimeConfig& config) {
  config::validate(config);
  system_ = std::make_unique<System>();
  system_->environment = std::make_shared<actors::Environment>(
      config, system_->executors, system_->executors->make(config.reader_threads),
      system_->executors->make(config.worker_threads));
  system_->supervisor = actors::spawn_supervisor(system_->actors, system_->environment);
}

Runtime::~Runtime() { stop(); }

void Runtime::add_adapter(const std::string& kind, std::shared_ptr<Adapter> adapter) {
  const std::scoped_lock lock(system_->mutex);
  system_->require_running();
  if (!adapter || !system_->adapters.emplace(kind, adapter).second) {
    throw Error(ErrorCode::invalid_input, "the kind \"" + kind + "\" needs exactly one adapter");
  }
  caf::anon_send(system_->supervisor, messages::AddAdapter{kind, std::move(adapter)});
}

std::future<void> Runtime::load(const std::string& kind, const std::string& model) {
  const std::shared_lock lock(system_->mutex);
  system_->adapter_for(kind);
  auto loaded = std::make_shared<std::promise<void>>();
  auto future = loaded->get_future();
  caf::anon_send(system_->supervisor, messages::Preload{{kind, model}, std::move(loaded)});
  return future;
}

Handle Runtime::submit(Request request, std::function<void()> on_ready) {
  const std::shared_lock lock(system_->mutex);
  auto segmenter = system_->adapter_for(request.kind).open(std::move(request.payload));
  auto channel = std::make_shared<actors::Channel>(std::move(on_ready));
  const messages::RequestId id = ++system_->last_id;
  auto actor = actors::spawn_request(
      system_->actors, system_->environment,
      {id, request.priority, request.timeout, std::move(segmenter), channel, system_->supervisor});
  caf::anon_send(system_->supervisor,
                 messages::Admit{id, {request.kind, request.model}, std::move(actor)});
  return Handle(std::move(channel));
}

void Runtime::stop() {
  std::call_once(system_->stopped, [this] {
    std::unique_lock lock(system_->mutex);
    caf::anon_send(std::exchange(system_->supervisor, nullptr), messages::Stop{});
    lock.unlock();
    system_->actors.await_all_actors_done();
    system_->executors->close(system_->environment->config.stop_grace);
  });
}

}  // namespace troupe
