#include "actors/executor.hpp"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <thread>
#include <utility>

#include "config/machine.hpp"

namespace troupe::actors {

using Clock = std::chrono::steady_clock;

void JobQueue::push(Job job) {
  const auto last_own = std::ranges::find(jobs_.rbegin(), jobs_.rend(), job.caller,
                                          [](const Waiting& each) { return each.job.caller; });
  const std::uint64_t round = 1 + (last_own != jobs_.rend() ? last_own->round : round_under_way_);
  jobs_.insert(std::ranges::upper_bound(jobs_, round, {}, &Waiting::round),
               {round, std::move(job)});
}

Job JobQueue::pop() {
  round_under_way_ = jobs_.front().round;
  Job job = std::move(jobs_.front().job);
  jobs_.pop_front();
  return job;
}

class ThreadExecutors::Pool final : public Executor, public std::enable_shared_from_this<Pool> {
 public:
  explicit Pool(PoolSize size) : size_(size) {}

  /// Throws if none can be started.
  void add_thread() {
    threads_.emplace_back([pool = shared_from_this()] { pool->serve(); });
  }

  void post(Job job) override {
    std::unique_lock lock(mutex_);
    if (closing_) return;
    if (threads_.empty()) add_thread();
    waiting_.push(std::move(job));
    add_thread_if_needed();
    lock.unlock();
    job_posted_.notify_one();
  }

  void close(Clock::time_point give_up) {
    std::unique_lock lock(mutex_);
    closing_ = true;
    const auto dropped = std::exchange(waiting_, {});
    job_posted_.notify_all();
    const bool idle = job_done_.wait_until(lock, give_up, [&] { return running_.empty(); });
    for (Running& job : running_) job.reply = nullptr;
    auto threads = std::exchange(threads_, {});
    lock.unlock();
    for (auto& thread : threads) idle ? thread.join() : thread.detach();
  }

 private:
  struct Running {
    Clock::time_point started;
    std::function<void()> reply;
  };

  /// Beyond the usual number, one thread stands by for the next job.
  void add_thread_if_needed() {
    const std::size_t wanted = std::min(running_.size() + waiting_.size(),
                                        std::max<std::size_t>(size_.threads, running_.size() + 1));
    if (threads_.size() >= wanted || std::ssize(threads_) >= size_.threads + size_.spare) return;
    try {
      add_thread();
    } catch (const std::exception&) {
      return;  // The threads that it has will get to the job.
    }
  }

  /// When another job may start. A job that has run for `blocked_after` no longer takes up room.
  Clock::time_point room_at() const {
    if (std::ssize(running_) < size_.threads) return {};
    return std::prev(running_.end(), size_.threads)->started + size_.blocked_after;
  }

  void serve() {
    pthread_setname_np(pthread_self(), "troupe.executor");  // Or it keeps its starter's name.
    std::unique_lock lock(mutex_);
    while (!closing_) {
      if (waiting_.empty()) {
        job_posted_.wait(lock);
      } else if (Clock::now() < room_at()) {
        job_posted_.wait_until(lock, room_at());
      } else {
        run_next(lock);
      }
    }
  }

  void run_next(std::unique_lock<std::mutex>& lock) {
    Job next = waiting_.pop();
    const auto job = running_.insert(running_.end(), {Clock::now(), std::move(next.reply)});
    if (!waiting_.empty()) {
      add_thread_if_needed();
      job_posted_.notify_one();
    }
    lock.unlock();
    next.work();
    next.work = nullptr;
    lock.lock();
    // Under the lock, so that no reply reaches for an actor once `close` has returned.
    if (job->reply) job->reply();
    running_.erase(job);
    if (closing_) job_done_.notify_all();
  }

  PoolSize size_;
  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::condition_variable job_done_;
  JobQueue waiting_;
  std::list<Running> running_;  // Oldest first.
  std::vector<std::thread> threads_;
  bool closing_ = false;
};

int ThreadExecutors::cores() const { return config::usable_cores(); }

std::shared_ptr<Executor> ThreadExecutors::make(PoolSize size) {
  const std::scoped_lock lock(mutex_);
  const auto& pool = pools_.emplace_back(std::make_shared<Pool>(size));
  if (closed_) {
    pool->close({});
  } else if (size.starts_at_once) {
    pool->add_thread();
  }
  return pool;
}

void ThreadExecutors::close(std::chrono::nanoseconds grace) {
  const auto give_up = Clock::now() + grace;
  std::unique_lock lock(mutex_);
  closed_ = true;
  const auto pools = std::exchange(pools_, {});
  lock.unlock();
  for (const auto& pool : pools) pool->close(give_up);
}

}  // namespace troupe::actors
