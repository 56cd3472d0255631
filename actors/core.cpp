#include "actors/core.hpp"

#include <caf/actor_clock.hpp>
#include <caf/send.hpp>
#include <set>

#include "actors/error_from.hpp"
#include "actors/intake.hpp"
#include "actors/own_system.hpp"

namespace troupe::actors {
namespace {

constexpr Milliseconds longest_drain = std::chrono::days(3650);
constexpr int least_readers = 4;
constexpr int least_workers = 2;

SharedEnvironment make_environment(const Host& host, const RuntimeConfig& config, TimePoint now) {
  auto environment = std::make_shared<Environment>(
      config, host.executors ? host.executors : std::make_shared<ThreadExecutors>());
  // Each pool starts with a thread, so that a later shortage of threads cannot hold up an ending.
  const auto pool_of = [&](int threads) {
    return environment->executors->make(
        {threads, config.spare_threads, config.blocked_after, true});
  };
  const int cores = environment->executors->cores();
  environment->readers =
      pool_of(config.reader_threads > 0 ? config.reader_threads : std::max(least_readers, cores));
  const int workers =
      config.worker_threads > 0 ? config.worker_threads : std::max(least_workers, cores);
  environment->workers = pool_of(workers);
  environment->postprocessors = pool_of(workers);
  environment->loaders = pool_of(config.loader_threads);
  environment->unloaders = pool_of(config.loader_threads);
  environment->callbacks = pool_of(config.callback_threads);
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  environment->clock_origin =
      std::chrono::duration<double>(since_1970 - now.time_since_epoch()).count();
  return environment;
}

void check_placement(const Placement& placement) {
  std::set<std::string> names(placement.devices.begin(), placement.devices.end());
  names.insert(placement.spares.begin(), placement.spares.end());
  const auto require = [](bool holds, const std::string& rule) {
    if (!holds) throw Error(ErrorCode::invalid_input, "an adapter's placement " + rule);
  };
  require(names.size() == placement.devices.size() + placement.spares.size() && !names.contains(""),
          "must name each device, and only once");
  require(names.size() <= Placement::most_devices,
          "may name at most " + std::to_string(Placement::most_devices) + " devices");
  require(placement.spares.empty() || !placement.devices.empty(), "has spares, but no devices");
}

}  // namespace

Core::Core(const Host& host, const RuntimeConfig& config)
    : own_system_(host.system != nullptr ? nullptr : std::make_unique<OwnSystem>()),
      system_(host.system != nullptr ? *host.system : own_system_->system()),
      environment_(make_environment(host, config, system_.clock().now())),
      supervisor_(spawn_supervisor(system_, environment_)) {
  if (own_system_) OwnSystem::release_this_thread();
}

Core::~Core() = default;

void Core::require_running() const {
  if (stopping_) throw Error(ErrorCode::stopped, "the runtime has been stopped");
}

/// A pointer whose last copy shuts the adapter down. All kinds of an adapter share one.
std::shared_ptr<Adapter> Core::lease(std::shared_ptr<Adapter> adapter) {
  std::erase_if(leases_, [](const auto& entry) { return entry.second.expired(); });
  Adapter* raw = adapter.get();
  if (auto existing = leases_[raw].lock()) return existing;
  auto shut_down = [use = adapters_in_use_->acquire(),
                    adapter = std::move(adapter)](Adapter*) mutable {
    error_from([&] { adapter->shutdown(); });
    adapter = nullptr;
    use = nullptr;
  };
  auto leased =
      released_on(environment_->unloaders, std::shared_ptr<Adapter>(raw, std::move(shut_down)));
  leases_[raw] = leased;
  return leased;
}

void Core::set_endpoint(Endpoint endpoint) {
  endpoint.local_work = local_work_ || !endpoint.codec;
  const auto shared = std::make_shared<const Endpoint>(std::move(endpoint));
  endpoints_[shared->kind] = shared;
  caf::anon_send(supervisor_, SetEndpoint{shared});
}

void Core::add_adapter(const std::string& kind, std::shared_ptr<Adapter> adapter) {
  if (!adapter) throw Error(ErrorCode::invalid_input, "the adapter for \"" + kind + "\" is null");
  Placement placement = adapter->placement();
  check_placement(placement);
  auto codec = adapter->codec();
  const std::scoped_lock lock(mutex_);
  require_running();
  set_endpoint({kind, lease(std::move(adapter)), std::move(placement),
                takes_nodes_ ? std::move(codec) : nullptr});
}

void Core::take_nodes(bool local_work) {
  const std::scoped_lock lock(mutex_);
  require_running();
  takes_nodes_ = true;
  local_work_ = local_work;
  caf::anon_send(supervisor_, TakeNodes{local_work});
  for (const auto& [kind, endpoint] : endpoints_) {
    if (auto codec = endpoint->adapter->codec())
      set_endpoint({kind, endpoint->adapter, endpoint->placement, std::move(codec)});
  }
}

std::shared_ptr<const Endpoint> Core::endpoint_for(const std::string& kind) {
  const std::scoped_lock lock(mutex_);
  require_running();
  return endpoint_among(endpoints_, kind);
}

std::shared_ptr<Channel> Core::admit(std::shared_ptr<Submission> submission, std::string id,
                                     Channel::OnReady on_ready, Reader reader) {
  const RuntimeConfig& config = environment_->config;
  // Counted here, so that the supervisor's mailbox is bounded too.
  auto place = requests_in_use_->acquire(config.max_requests);
  if (!place) {
    throw Error(ErrorCode::overloaded,
                "max_requests (" + std::to_string(config.max_requests) + ") are live");
  }
  if (on_ready) {
    on_ready = [notify = std::move(on_ready)](Channel& channel) {
      if (const auto error = error_from([&] { notify(channel); })) channel.fail(*error);
    };
  }
  Channel::Setup setup = channel_setup(*submission, std::move(id), *environment_);
  if (reader == Reader::future) setup.pause_at = std::numeric_limits<int>::max();
  setup.on_ready = std::move(on_ready);
  setup.place = std::move(place);
  setup.holds_place_until_read = reader == Reader::callback;
  auto channel = submission->channel = std::make_shared<Channel>(std::move(setup));
  caf::anon_send(supervisor_, Admit{std::move(submission)});
  return channel;
}

std::future<void> Core::manage(ManageModel::Action action, ModelKey model,
                               std::function<void()> on_done) const {
  auto done = std::make_shared<Awaited>(std::move(on_done));
  auto future = done->future();
  caf::anon_send(supervisor_, ManageModel{action, std::move(model), std::move(done)});
  return future;
}

void Core::begin_stop(Milliseconds drain) {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  endpoints_.clear();
  caf::anon_send(supervisor_, Stop{std::clamp(drain, {}, longest_drain)});
}

void Core::stop(Milliseconds drain) {
  const Environment& environment = *environment_;
  const auto now = [&] { return environment.executors->now(); };
  const TimePoint drained = now() + std::clamp(drain, {}, longest_drain);
  begin_stop(drain);
  environment.actors->wait();
  std::call_once(closed_, [&] {
    environment.callbacks_in_use->wait_for(drained - now());
    const TimePoint give_up = now() + environment.config.stop_grace;
    environment.callbacks_in_use->wait_for(give_up - now());
    adapters_in_use_->wait_for(give_up - now());
    environment.executors->close(give_up - now());
  });
}

}  // namespace troupe::actors
