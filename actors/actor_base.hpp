#pragma once

#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/error_from.hpp"
#include "actors/spawn.hpp"

namespace troupe::actors {

/// Runs `work`, which must not throw, on `executor`, and sends what it returns to `receiver`. The
/// work is skipped if `wanted` has expired by then.
template <class Receiver, class Work>
void run_for(Receiver receiver, std::weak_ptr<void> wanted, Executor& executor, Work work,
             messages::CallerId caller = 0) {
  auto result = std::make_shared<std::optional<std::invoke_result_t<Work&>>>();
  executor.post({[result, wanted = std::move(wanted), work = std::move(work)]() mutable {
                   if (!wanted.expired()) result->emplace(work());
                 },
                 [result, receiver = std::move(receiver)] {
                   if (*result) caf::anon_send(receiver, std::move(**result));
                 },
                 caller});
}

/// The base of our actors. `Actor` has an `on` for each message of its interface, and `let_go`,
/// which drops every handle and model that it holds. It may also define the other hooks.
template <class Actor, class Interface>
class ActorBase;

template <class Actor, class... Messages>
class ActorBase<
    Actor,
    caf::typed_actor<caf::typed_mpi<caf::detail::type_list<Messages>, caf::output_tuple<void>>...>>
    : public ActorOf<Messages...>::base {
 public:
  using Interface = ActorOf<Messages...>;

  const char* name() const override { return Actor::role; }

  typename Interface::behavior_type make_behavior() override {
    // By default CAF prints an exception and loses its text.
    this->set_exception_handler([](std::exception_ptr& thrown) {
      const auto error = error_from([&] { std::rethrow_exception(thrown); });
      return caf::make_error(caf::sec::runtime_error, std::string(error ? error->what() : ""));
    });
    this->set_down_handler([this](caf::down_msg& down) {
      std::erase(watched_, down.source);
      actor().on_down(down);
      actor().settle();
    });
    this->set_error_handler([this](caf::error& error) {
      if (error != caf::sec::request_timeout) return this->quit(error);
      clear_alarm();
      actor().on_alarm();
      actor().settle();
    });
    actor().start();
    return {[this](Messages& message) {
      actor().on(message);
      actor().settle();
    }...};
  }

  void on_exit() final {
    if (!alive_) return;
    if (outlet_) {
      const std::scoped_lock lock(outlet_->mutex);
      outlet_->actor = nullptr;
    }
    actor().let_go();
    clear_alarm();
    // A monitor stays on its target until it is taken off, even if the watcher has gone.
    for (const caf::actor_addr& target : watched_) this->demonitor(target);
    watched_.clear();
    alive_ = nullptr;
  }

  void start() {}
  void on_down(const caf::down_msg& /*down*/) {}
  /// An alarm may come before the time that a later `wake_by` asked for, so check the time.
  void on_alarm() {}
  /// Called after every message, death and alarm.
  void settle() {}

 protected:
  Interface handle() { return caf::actor_cast<Interface>(this); }
  TimePoint now() { return this->clock().now(); }
  const RuntimeConfig& config() const { return environment_->config; }
  const SharedEnvironment& environment() const { return environment_; }
  std::weak_ptr<void> while_alive() const { return alive_; }

  template <class Handle>
  void watch(const Handle& target) {
    if (!target) return;
    this->monitor(target);
    watched_.push_back(target.address());
  }

  /// Has `on_alarm` called at `time`, unless an alarm is set for sooner. Unlike a delayed message,
  /// a request's timeout can be cancelled, and goes away with its actor.
  void wake_by(TimePoint time) {
    if (time >= alarm_) return;
    clear_alarm();
    alarm_ = time;
    this->clock().set_request_timeout(time, this, caf::make_message_id());
  }

  void clear_alarm() {
    if (std::exchange(alarm_, TimePoint::max()) == TimePoint::max()) return;
    this->clock().cancel_request_timeout(this, caf::make_message_id());
  }

  /// A function that sends `message` to this actor, from any thread. It does nothing once the actor
  /// has quit, so it may outlive the actor system, which a handle must not.
  template <class Message>
  std::function<void()> sender_of(Message message) {
    if (!outlet_) outlet_ = std::make_shared<Outlet>(handle());
    return [outlet = outlet_, message] {
      const std::scoped_lock lock(outlet->mutex);
      if (outlet->actor) caf::anon_send(outlet->actor, message);
    };
  }

  /// Receives what `work` returns as a message.
  template <class Work>
  void run_on(Executor& executor, Work work) {
    run_for(handle(), alive_, executor, std::move(work));
  }

  /// Likewise, on an executor that serves callers in rotation.
  template <class Work>
  void run_on(Executor& executor, messages::CallerId caller, Work work) {
    run_for(handle(), alive_, executor, std::move(work), caller);
  }

 private:
  friend Actor;

  struct Outlet {
    Interface actor;
    std::mutex mutex;
  };

  ActorBase(caf::actor_config& actor_config, SharedEnvironment environment)
      : Interface::base(actor_config),
        environment_(std::move(environment)),
        alive_(environment_->actors->acquire()) {}

  Actor& actor() { return static_cast<Actor&>(*this); }

  SharedEnvironment environment_;
  std::shared_ptr<void> alive_;
  std::shared_ptr<Outlet> outlet_;
  std::vector<caf::actor_addr> watched_;
  TimePoint alarm_ = TimePoint::max();
};

}  // namespace troupe::actors
