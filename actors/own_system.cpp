#include "actors/own_system.hpp"

#include <caf/local_actor.hpp>
#include <caf/policy/work_sharing.hpp>
#include <caf/scheduler/coordinator.hpp>
#include <thread>

namespace troupe::actors {
namespace {

/// CAF wakes its clock's thread whenever an actor ends, which would be a third of what a request
/// costs. Our actors take their own alarms off.
class Clock final : public caf::detail::thread_safe_actor_clock {
 public:
  void cancel_timeouts(caf::abstract_actor* self) override {
    if (std::string_view(static_cast<caf::local_actor*>(self)->name()).starts_with("troupe."))
      return;
    thread_safe_actor_clock::cancel_timeouts(self);
  }
};

/// Work sharing, since the default scheduler polls.
class Scheduler final : public caf::scheduler::coordinator<caf::policy::work_sharing> {
 public:
  using coordinator::coordinator;

  Clock& clock() noexcept override { return clock_; }

 protected:
  void start() override {
    thread_ = std::thread([this] { clock_.run_dispatch_loop(); });
    coordinator::start();
  }

  void stop() override {
    coordinator::stop();
    clock_.cancel_dispatch_loop();
    thread_.join();
  }

 private:
  Clock clock_;
  std::thread thread_;
};

}  // namespace

OwnSystem::Config::Config() {
  set("scheduler.max-threads", 2);  // So that one slow handler stalls nobody.
  module_factories.emplace_back([](caf::actor_system& system) { return new Scheduler(system); });
}

}  // namespace troupe::actors
