#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

#include "actors/executor.hpp"
#include "bench/runtime/closed_loop.hpp"

namespace troupe::bench {
struct Start {
  Endings* endings;
};
}  // namespace troupe::bench

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::bench::Start)

namespace troupe::bench {
namespace {

caf::behavior request(caf::event_based_actor* self, const caf::actor& supervisor,
                      Endings* endings) {
  return {[=](caf::ok_atom) {
    caf::anon_send(supervisor, caf::ok_atom_v);
    endings->add();
    self->quit();
  }};
}

caf::behavior adapter(const std::shared_ptr<actors::Executor>& thread) {
  return {[=](const caf::actor& waiting) {
    thread->post({[] {}, [waiting] { caf::anon_send(waiting, caf::ok_atom_v); }});
  }};
}

caf::behavior supervisor(caf::event_based_actor* self, const caf::actor& worker) {
  return {[=](Start start) {
            caf::anon_send(worker, self->system().spawn<caf::lazy_init>(
                                       request, caf::actor_cast<caf::actor>(self), start.endings));
          },
          [](caf::ok_atom) {}};
}

}  // namespace

double bare_chain_rate(Load load) {
  caf::actor_system_config config;
  config.set("scheduler.policy", caf::atom("sharing"));
  config.set("scheduler.max-threads", 2);
  caf::actor_system system(config);
  actors::ThreadExecutors executors;
  const caf::actor first = system.spawn(supervisor, system.spawn(adapter, executors.make({})));
  const double rate =
      closed_loop(load, [&](Endings& endings) { caf::anon_send(first, Start{&endings}); });
  executors.close(std::chrono::seconds(1));
  return rate;
}

}  // namespace troupe::bench
