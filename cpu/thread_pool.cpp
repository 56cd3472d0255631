#include "cpu/thread_pool.hpp"

#include <hwy/cache_control.h>

#include <chrono>
#include <utility>

namespace troupe::cpu {
namespace {

// Helpers spin for longer than the gaps between a turn's operations, since waking costs more.
constexpr std::chrono::microseconds spin_limit{150};

/// Returns once `value` differs from `old`.
void await_change(const std::atomic<int>& value, int old) {
  const auto give_up = std::chrono::steady_clock::now() + spin_limit;
  do {
    for (int spin = 0; spin < 32; ++spin) {
      if (value.load(std::memory_order_acquire) != old) return;
      hwy::Pause();
    }
  } while (std::chrono::steady_clock::now() < give_up);
  value.wait(old);
}

}  // namespace

ThreadPool::ThreadPool(int threads) {
  try {
    for (int helper = 1; helper < threads; ++helper) helpers_.emplace_back([this] { help(); });
  } catch (...) {
    dismiss_helpers();
    throw;
  }
}

ThreadPool::~ThreadPool() { dismiss_helpers(); }

void ThreadPool::dismiss_helpers() {
  unclaimed_ = -1;
  unclaimed_.notify_all();
  for (auto& helper : helpers_) helper.join();
}

void ThreadPool::share(int count, const std::function<void(int)>& task) {
  task_ = &task;
  count_ = count;
  unfinished_ = count;
  unclaimed_ = count;
  unclaimed_.notify_all();
  run_unclaimed();
  for (int left = unfinished_; left != 0; left = unfinished_) await_change(unfinished_, left);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::help() {
  while (unclaimed_ >= 0) {
    run_unclaimed();
    await_change(unclaimed_, 0);
  }
}

void ThreadPool::run_unclaimed() {
  for (int left = unclaimed_; left > 0; left = unclaimed_) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    // The claim keeps `share` from returning, so the task and count are those of this round.
    try {
      (*task_)(count_ - left);
    } catch (...) {
      const std::scoped_lock lock(failure_mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    if (--unfinished_ == 0) unfinished_.notify_one();
  }
}

}  // namespace troupe::cpu
