#include "actors/executor.hpp"

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <list>
#include <thread>
#include <utility>

namespace troupe::actors {

class ThreadExecutors::Pool final : public Executor, public std::enable_shared_from_this<Pool> {
 public:
  explicit Pool(int most_threads) : most_threads_(most_threads) {}

  void post(Job job) override {
    std::unique_lock lock(mutex_);
    if (closing_) return;
    waiting_.push_back(std::move(job));
    if (waiting_.size() + replies_.size() > threads_.size() && threads_.size() < most_threads_) {
      threads_.emplace_back([pool = shared_from_this()] { pool->serve(); });
    }
    lock.unlock();
    job_posted_.notify_one();
  }

  void close(std::chrono::steady_clock::time_point give_up) {
    std::unique_lock lock(mutex_);
    closing_ = true;
    const auto dropped = std::exchange(waiting_, {});
    job_posted_.notify_all();
    const bool idle = job_done_.wait_until(lock, give_up, [&] { return replies_.empty(); });
    for (auto& reply : replies_) reply = nullptr;
    auto threads = std::exchange(threads_, {});
    lock.unlock();
    for (auto& thread : threads) idle ? thread.join() : thread.detach();
  }

 private:
  void serve() {
    pthread_setname_np(pthread_self(), "troupe.executor");  // Or it keeps its starter's name.
    std::unique_lock lock(mutex_);
    while (true) {
      job_posted_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
      if (closing_) return;
      auto work = std::move(waiting_.front().work);
      const auto reply = replies_.insert(replies_.end(), std::move(waiting_.front().reply));
      waiting_.pop_front();
      lock.unlock();
      work();
      work = nullptr;
      lock.lock();
      // Under the lock, so that no reply reaches for an actor once `close` has returned.
      if (*reply) (*reply)();
      replies_.erase(reply);
      if (closing_) job_done_.notify_all();
    }
  }

  std::size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::condition_variable job_done_;
  std::deque<Job> waiting_;
  std::list<std::function<void()>> replies_;  // Of the jobs that are running.
  std::vector<std::thread> threads_;
  bool closing_ = false;
};

std::shared_ptr<Executor> ThreadExecutors::make(int threads) {
  const std::scoped_lock lock(mutex_);
  auto pool = std::make_shared<Pool>(threads);
  if (closed_) pool->close({});
  return pools_.emplace_back(pool);
}

void ThreadExecutors::close(std::chrono::nanoseconds grace) {
  const auto give_up = std::chrono::steady_clock::now() + grace;
  std::unique_lock lock(mutex_);
  closed_ = true;
  const auto pools = std::exchange(pools_, {});
  lock.unlock();
  for (const auto& pool : pools) pool->close(give_up);
}

}  // namespace troupe::actors
