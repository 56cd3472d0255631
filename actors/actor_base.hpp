#pragma once

#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/spawn.hpp"

namespace troupe::actors {

/// Runs an adapter's code, and returns what it threw.
template <class Work>
std::optional<Error> error_from(Work&& work) {
  try {
    std::forward<Work>(work)();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(ErrorCode::overloaded, "out of memory");
  } catch (const std::exception& error) {
    return Error(ErrorCode::internal, error.what());
  } catch (...) {
    return Error(ErrorCode::internal, "an adapter threw something that is no exception");
  }
}

/// The base of our actors. `Actor` has an `on` for each message of its interface.
template <class Actor, class Interface>
class ActorBase;

template <class Actor, class... Messages>
class ActorBase<
    Actor,
    caf::typed_actor<caf::typed_mpi<caf::detail::type_list<Messages>, caf::output_tuple<void>>...>>
    : public ActorOf<Messages...>::base {
 public:
  using Interface = ActorOf<Messages...>;

  typename Interface::behavior_type make_behavior() override {
    auto& actor = static_cast<Actor&>(*this);
    // By default CAF prints an exception and loses its text.
    this->set_exception_handler([](std::exception_ptr& thrown) {
      const auto error = error_from([&] { std::rethrow_exception(thrown); });
      return caf::make_error(caf::sec::runtime_error, std::string(error ? error->what() : ""));
    });
    this->set_down_handler([&actor](caf::down_msg& down) { actor.on_down(down); });
    actor.start();
    return {[&actor](Messages& message) { return actor.on(message); }...};
  }

 protected:
  Interface handle() { return caf::actor_cast<Interface>(this); }
  TimePoint now() { return this->clock().now(); }
  const RuntimeConfig& config() const { return environment_->config; }
  const SharedEnvironment& environment() const { return environment_; }

  /// Runs `work`, which must not throw, on `executor`, and receives what it returns as a message.
  template <class Work>
  void run_on(Executor& executor, Work work) {
    auto result = std::make_shared<std::invoke_result_t<Work&>>();
    executor.post({[result, work = std::move(work)]() mutable { *result = work(); },
                   [result, self = handle()] { caf::anon_send(self, std::move(*result)); }});
  }

 private:
  friend Actor;

  ActorBase(caf::actor_config& actor_config, SharedEnvironment environment)
      : Interface::base(actor_config), environment_(std::move(environment)) {}

  SharedEnvironment environment_;
};

}  // namespace troupe::actors
