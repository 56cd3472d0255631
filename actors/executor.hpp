#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace troupe::actors {

struct Job {
  /// Must not throw, and co-owns what it uses: if it is stuck, it may outlive the runtime.
  std::function<void()> work;
  /// Reports the result after `work`, unless the job was abandoned. Only this may hold an actor.
  std::function<void()> reply = nullptr;
  std::size_t caller = 0;  ///< The `CallerId` of whose work it is.
};

/// The jobs that wait for a thread. Callers are served in rotation, each in its own order.
class JobQueue {
 public:
  bool empty() const { return jobs_.empty(); }
  std::size_t size() const { return jobs_.size(); }
  void push(Job job);
  Job pop();

 private:
  /// A round has at most one job of each caller.
  struct Waiting {
    std::uint64_t round;
    Job job;
  };

  std::deque<Waiting> jobs_;
  std::uint64_t round_under_way_ = 0;
};

/// Runs what an actor's handler must not: anything that is slow or can block. Jobs start in the
/// order of a `JobQueue`. The queue needs no limit: each actor has only a few jobs at a time.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual void post(Job job) = 0;
};

struct PoolSize {
  int threads = 1;
  /// Extra threads, which stand in for any whose job has run for longer than `blocked_after`.
  int spare = 0;
  std::chrono::nanoseconds blocked_after{};
  /// The first thread starts with the pool and not with the first job, so only `make` can fail for
  /// want of one.
  bool starts_at_once = false;
};

/// Where actors get their executors, so that a simulation can stand in for threads.
class Executors {
 public:
  virtual ~Executors() = default;
  virtual std::shared_ptr<Executor> make(PoolSize size) = 0;
  /// How many jobs can run at once.
  virtual int cores() const { return 1; }
  /// The same time as the actors' clock. Jobs use this, because they may outlive the actor system.
  virtual std::chrono::steady_clock::time_point now() const = 0;
  /// Drops the waiting jobs, and abandons those that are still running after `grace`.
  virtual void close(std::chrono::nanoseconds grace) = 0;
};

/// `owned`, but destroyed on `executor`, since a host's destructor may be slow.
template <class Value>
std::shared_ptr<Value> released_on(std::shared_ptr<Executor> executor,
                                   std::shared_ptr<Value> owned) {
  Value* value = owned.get();
  return {value, [executor = std::move(executor), owned = std::move(owned)](Value*) mutable {
            executor->post({[owned = std::move(owned)] {}});
          }};
}

/// Executors on plain threads, which are started as they are needed.
class ThreadExecutors final : public Executors {
 public:
  ~ThreadExecutors() override { close({}); }

  std::shared_ptr<Executor> make(PoolSize size) override;
  int cores() const override;
  std::chrono::steady_clock::time_point now() const override {
    return std::chrono::steady_clock::now();
  }
  void close(std::chrono::nanoseconds grace) override;

 private:
  class Pool;

  std::mutex mutex_;
  std::vector<std::shared_ptr<Pool>> pools_;
  bool closed_ = false;
};

}  // namespace troupe::actors
