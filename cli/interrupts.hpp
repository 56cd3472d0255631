#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

namespace troupe::cli {

/// Ends the process on SIGINT or SIGTERM, whatever its other threads are waiting for. Nothing
/// needs unwinding: downloads resume after a kill, and results are written under `defer_interrupt`.
/// Make it before any other thread, which then leaves these signals to it.
class InterruptWatcher {
 public:
  InterruptWatcher();
  ~InterruptWatcher();

 private:
  std::atomic<bool> dismissed_ = false;
  std::jthread thread_;
};

/// While it lives, an interrupt calls `handler`, on another thread, and does not end the process.
class OnInterrupt {
 public:
  explicit OnInterrupt(std::function<void()> handler);
  OnInterrupt(const OnInterrupt&) = delete;
  OnInterrupt& operator=(const OnInterrupt&) = delete;
  ~OnInterrupt();
};

/// While the lock is held an interrupt waits, for at most two seconds. For the main thread only.
[[nodiscard]] std::unique_lock<std::timed_mutex> defer_interrupt();

}  // namespace troupe::cli
