#include "tests/simulation/world.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <caf/send.hpp>
#include <list>
#include <map>

#include "tests/simulation/fiber.hpp"

namespace troupe::simulation {
namespace {

using actors::Job;
using messages::TimePoint;

/// Time can pass this far while messages wait, as it does on real threads.
constexpr Duration longest_lag = 50us;

struct TestConfig : caf::actor_system_config {
  TestConfig() { set("scheduler.policy", caf::atom("testing")); }
};

/// Runs each job on a fiber. It has no spare threads, which is the harder case.
class FiberExecutors final : public actors::Executors {
 public:
  explicit FiberExecutors(World& world) : world_(world) {}

  std::shared_ptr<actors::Executor> make(actors::PoolSize size) override {
    return std::make_shared<Pool>(*this, size.threads);
  }
  TimePoint now() const override { return TimePoint(world_.now()); }
  void close(Duration /*grace*/) override {}

  Fiber& running() const { return *running_; }

  void resume(Fiber& fiber) {
    running_ = &fiber;
    fiber.resume();
  }

 private:
  class Pool final : public actors::Executor, public std::enable_shared_from_this<Pool> {
   public:
    Pool(FiberExecutors& owner, int threads) : owner_(owner), free_threads_(threads) {}

    void post(Job job) override {
      waiting_.push(std::move(job));
      if (free_threads_ == 0) return;
      --free_threads_;
      owner_.world_.after(
          {}, [pool = shared_from_this()] { pool->owner_.start([pool] { pool->serve(); }); });
    }

   private:
    void serve() {
      while (!waiting_.empty()) {
        Job job = waiting_.pop();
        job.work();
        job.work = nullptr;
        if (job.reply) job.reply();
      }
      ++free_threads_;
    }

    FiberExecutors& owner_;
    int free_threads_;
    actors::JobQueue waiting_;
  };

  void start(std::function<void()> body) {
    const auto free = std::ranges::find_if(fibers_, &Fiber::is_free);
    running_ = free != fibers_.end() ? &*free : &fibers_.emplace_back();
    running_->start(std::move(body));
  }

  World& world_;
  std::list<Fiber> fibers_;
  Fiber* running_ = nullptr;
};

}  // namespace

struct World::Parts {
  explicit Parts(World& world) : executors(std::make_shared<FiberExecutors>(world)) {}

  TestConfig config;
  caf::actor_system system{config};
  caf::scheduler::test_coordinator& scheduler =
      dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler());
  std::shared_ptr<FiberExecutors> executors;
  std::multimap<Duration, std::function<void()>> events;
  std::vector<Fiber*> hung;
  std::map<caf::actor_id, caf::actor_addr> seen;
};

World::World(std::uint64_t seed) : random_(seed), parts_(std::make_unique<Parts>(*this)) {
  parts_->scheduler.clock().current_time = {};
  parts_->scheduler.run();
}

World::~World() = default;

actors::Host World::host() { return {&parts_->system, parts_->executors}; }

Duration World::now() const { return parts_->scheduler.clock().now().time_since_epoch(); }

void World::after(Duration delay, std::function<void()> event) {
  parts_->events.emplace(now() + delay, std::move(event));
}

void World::spend(Duration time) {
  Fiber& fiber = parts_->executors->running();
  after(time, [this, &fiber] { parts_->executors->resume(fiber); });
  fiber.suspend();
}

void World::hang() { parts_->hung.emplace_back(&parts_->executors->running())->suspend(); }

void World::release_hung() {
  for (Fiber* fiber : std::exchange(parts_->hung, {})) {
    after({}, [this, fiber] { parts_->executors->resume(*fiber); });
  }
}

bool World::end_actor(std::string_view role, Death death, bool any) {
  std::vector<caf::actor> candidates;
  for (const auto& [id, address] : parts_->seen) {
    const auto actor = caf::actor_cast<caf::actor>(address);
    const auto* state = actor ? caf::actor_cast<caf::scheduled_actor*>(actor) : nullptr;
    if (state == nullptr || state->getf(caf::abstract_actor::is_terminated_flag)) continue;
    if (state->name() == "troupe." + std::string(role)) candidates.push_back(actor);
  }
  if (candidates.empty()) return false;
  const caf::actor& victim =
      any ? candidates[below(static_cast<int>(candidates.size()))] : candidates.back();
  if (death == Death::killed) {
    caf::anon_send_exit(victim, caf::exit_reason::kill);
    return true;
  }
  caf::actor_cast<caf::scheduled_actor*>(victim)->set_default_handler(
      [](caf::scheduled_actor*, caf::message_view&) -> caf::result<caf::message> {
        throw std::runtime_error("a bug in a handler");
      });
  caf::anon_send(victim, caf::ok_atom_v);
  return true;
}

int World::live_actors() const { return static_cast<int>(parts_->system.registry().running()); }

bool World::has_plans() const {
  return parts_->scheduler.has_job() || parts_->scheduler.has_pending_timeout() ||
         !parts_->events.empty();
}

void World::run_an_actor() {
  auto& jobs = parts_->scheduler.jobs;
  std::swap(jobs.front(), jobs[below(static_cast<int>(jobs.size()))]);
  const auto* actor = dynamic_cast<caf::scheduled_actor*>(jobs.front());
  parts_->seen.try_emplace(actor->id(), actor->address());
  digest_ += actor->id();
  parts_->scheduler.run_once();
}

bool World::step(Duration end) {
  digest_ = (digest_ + now().count()) * 0x100000001B3;
  auto& clock = parts_->scheduler.clock();
  auto& events = parts_->events;
  const Duration next_event = events.empty() ? Duration::max() : events.begin()->first;
  const Duration next_timer = clock.has_pending_timeout()
                                  ? clock.schedule().begin()->first.time_since_epoch()
                                  : Duration::max();
  const Duration next = std::min(next_event, next_timer);
  if (parts_->scheduler.has_job() && (next > std::min(end, now() + longest_lag) || below(4) > 0)) {
    run_an_actor();
    return true;
  }
  clock.current_time = TimePoint(std::max(now(), std::min(next, end)));
  if (next > end) return false;
  if (next_timer < next_event) return clock.trigger_timeout();
  events.extract(events.begin()).mapped()();
  return true;
}

bool World::run_until(const std::function<bool()>& done, Duration limit) {
  for (const Duration end = now() + limit; !done();) {
    if (!step(end)) return false;
  }
  return true;
}

}  // namespace troupe::simulation
