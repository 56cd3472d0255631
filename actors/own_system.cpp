#include "actors/own_system.hpp"

#include <caf/detail/thread_safe_actor_clock.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>
#include <condition_variable>
#include <deque>
#include <thread>

namespace troupe::actors {
namespace {

/// CAF wakes its clock's thread whenever an actor ends, which would be a third of what a request
/// costs. Our actors take their own alarms off.
class QuietClock final : public caf::detail::thread_safe_actor_clock {
 public:
  void cancel_timeouts(caf::abstract_actor* self) override {
    if (std::string_view(static_cast<caf::local_actor*>(self)->name()).starts_with("troupe."))
      return;
    thread_safe_actor_clock::cancel_timeouts(self);
  }
};

/// In place of the actor through which CAF prints.
caf::behavior silent_printer(caf::event_based_actor* self) {
  self->set_default_handler(caf::drop);
  return {[](caf::flush_atom) {}};
}

}  // namespace

/// A clock, and workers that share one queue of actors; CAF's default scheduler polls. They start
/// before the system does, since CAF aborts if a thread fails to start within its constructor.
class OwnSystem::Threads {
 public:
  Threads() {
    constexpr int workers = 2;  // So that one slow handler stalls nobody.
    try {
      threads_.emplace_back([this] { clock_.run_dispatch_loop(); });
      for (int worker = 0; worker < workers; ++worker) threads_.emplace_back([this] { work(); });
    } catch (...) {
      stop();
      throw;
    }
  }
  ~Threads() { stop(); }

  QuietClock& clock() { return clock_; }
  /// Before the first `enqueue`.
  void serve(caf::actor_system& system) { system_ = &system; }

  void enqueue(caf::resumable* actor) {
    const std::scoped_lock lock(mutex_);
    ready_.push_back(actor);
    changed_.notify_one();
  }

  /// The workers first run all actors that are ready.
  void stop() {
    std::unique_lock lock(mutex_);
    if (std::exchange(is_stopping_, true)) return;
    lock.unlock();
    changed_.notify_all();
    clock_.cancel_dispatch_loop();
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  struct Worker final : caf::execution_unit {
    explicit Worker(Threads& owner) : execution_unit(owner.system_), owner(owner) {}
    void exec_later(caf::resumable* actor) override { owner.enqueue(actor); }

    Threads& owner;
  };

  /// Null once it is time to stop.
  caf::resumable* next_ready() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_stopping_ || !ready_.empty(); });
    if (ready_.empty()) return nullptr;
    caf::resumable* actor = ready_.front();
    ready_.pop_front();
    return actor;
  }

  void work() {
    pthread_setname_np(pthread_self(), "troupe.actors");
    while (caf::resumable* actor = next_ready()) {
      Worker worker(*this);
      // The queue holds a reference, which ends here unless the actor goes back into it.
      if (actor->resume(&worker, SIZE_MAX) == caf::resumable::resume_later) {
        enqueue(actor);
      } else {
        intrusive_ptr_release(actor);
      }
    }
  }

  caf::actor_system* system_ = nullptr;
  QuietClock clock_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<caf::resumable*> ready_;
  bool is_stopping_ = false;
  std::vector<std::thread> threads_;
};

/// The threads in the form that CAF asks for. The system owns it.
class OwnSystem::Coordinator final : public caf::scheduler::abstract_coordinator {
 public:
  Coordinator(caf::actor_system& system, Threads& threads)
      : abstract_coordinator(system), threads_(threads) {
    threads.serve(system);
  }

  void enqueue(caf::resumable* actor) override { threads_.enqueue(actor); }
  QuietClock& clock() noexcept override { return threads_.clock(); }

  void start() override {
    utility_actors_[printer_id] = system().spawn<caf::hidden + caf::lazy_init>(silent_printer);
  }

  void stop() override {
    stop_actors();
    threads_.stop();
  }

 private:
  Threads& threads_;
};

OwnSystem::Config::Config(Threads& threads) {
  module_factories.emplace_back(
      [&threads](caf::actor_system& system) { return new Coordinator(system, threads); });
}

OwnSystem::OwnSystem() : threads_(std::make_unique<Threads>()), config_(*threads_) {
  release_this_thread();
}

OwnSystem::~OwnSystem() = default;

void OwnSystem::release_this_thread() { caf::logger::set_current_actor_system(nullptr); }

}  // namespace troupe::actors
