#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace troupe::cpu {

/// Shares numbered tasks between the calling thread and helpers, which sleep when there are none.
/// Tasks are claimed one at a time, so a thread that loses its core holds up only one.
class ThreadPool {
 public:
  /// `threads` counts the caller.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int threads() const { return static_cast<int>(helpers_.size()) + 1; }

  /// Calls `task` with 0 to `count` - 1 and waits for all. Rethrows the first exception.
  template <class Task>
  void run(int count, const Task& task) {
    if (count > 1 && !helpers_.empty()) return share(count, std::cref(task));
    for (int index = 0; index < count; ++index) task(index);
  }

 private:
  void share(int count, const std::function<void(int)>& task);
  void help();
  void run_unclaimed();
  void dismiss_helpers();

  const std::function<void(int)>* task_ = nullptr;
  int count_ = 0;
  alignas(64) std::atomic<int> unclaimed_ = 0;  // Negative once the pool is closing.
  alignas(64) std::atomic<int> unfinished_ = 0;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::vector<std::thread> helpers_;
};

}  // namespace troupe::cpu
