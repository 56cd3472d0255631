#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

namespace troupe::actors {

/// Counts the things of one kind that exist, and lets a thread wait until there are none.
class UseCounter : public std::enable_shared_from_this<UseCounter> {
 public:
  /// One use, which lasts until the last copy of the result goes. Null if there are `most` already.
  std::shared_ptr<void> acquire(int most = std::numeric_limits<int>::max()) {
    int count = count_;
    do {
      if (count >= most) return nullptr;
    } while (!count_.compare_exchange_weak(count, count + 1));
    return {this, [self = shared_from_this()](void*) { self->leave(); }};
  }

  void wait() {
    std::unique_lock lock(mutex_);
    emptied_.wait(lock, [&] { return count_ == 0; });
  }

  void wait_for(std::chrono::nanoseconds longest) {
    std::unique_lock lock(mutex_);
    emptied_.wait_for(lock, longest, [&] { return count_ == 0; });
  }

 private:
  void leave() {
    if (--count_ > 0) return;
    const std::scoped_lock lock(mutex_);
    emptied_.notify_all();
  }

  std::atomic<int> count_ = 0;
  std::mutex mutex_;
  std::condition_variable emptied_;
};

}  // namespace troupe::actors
