#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace troupe::bench {

/// Counts endings, and wakes the caller's thread for them.
class Endings {
 public:
  void add() {
    const std::scoped_lock lock(mutex_);
    ++count_;
    added_.notify_one();
  }

  /// Waits until there are more than `seen`.
  int wait_beyond(int seen) {
    std::unique_lock lock(mutex_);
    added_.wait(lock, [&] { return count_ > seen; });
    return count_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable added_;
  int count_ = 0;
};

struct Load {
  int in_flight = 0;
  int requests = 0;  ///< That are timed, all with the full number in flight.
};

using Submit = std::function<void(Endings&)>;

/// Requests a second, from one thread that submits a new one for each that ends.
inline double closed_loop(Load load, const Submit& submit,
                          const std::function<void()>& once_full = {}) {
  Endings endings;
  int submitted = 0;
  for (; submitted < load.in_flight; ++submitted) submit(endings);
  if (once_full) once_full();
  const auto start = std::chrono::steady_clock::now();
  const int ended_before = endings.wait_beyond(0);
  int ended = ended_before;
  for (; ended < ended_before + load.requests; ended = endings.wait_beyond(ended)) {
    for (; submitted < ended + load.in_flight; ++submitted) submit(endings);
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  endings.wait_beyond(submitted - 1);
  return (ended - ended_before) / took.count();
}

/// The hops of a serial request in CAF with nothing else: the caller to the supervisor, which
/// starts a request actor; on to the adapter and its thread; to the request actor; and from that to
/// the supervisor and the caller.
double bare_chain_rate(Load load);

}  // namespace troupe::bench
