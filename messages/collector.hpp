#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <utility>

#include "troupe/error.hpp"

namespace troupe::messages {

/// A report that actors pass on and add to. It is delivered when the last of them lets go, so one
/// that dies holds nothing up.
template <class Report>
class Collector {
 public:
  explicit Collector(std::function<void()> on_ready = {}) : on_ready_(std::move(on_ready)) {}
  ~Collector() {
    promise_.set_value(std::move(report_));
    if (on_ready_) on_ready_();
  }

  std::future<Report> future() { return promise_.get_future(); }

  template <class Edit>
  void add(Edit edit) {
    const std::scoped_lock lock(mutex_);
    edit(report_);
  }

 private:
  std::mutex mutex_;
  Report report_;
  std::promise<Report> promise_;
  std::function<void()> on_ready_;
};

/// The promise that something will be done. If it is dropped unsettled, it fails with `stopped`.
class Awaited {
 public:
  explicit Awaited(std::function<void()> on_ready = {}) : on_ready_(std::move(on_ready)) {}
  ~Awaited() { settle(Error(ErrorCode::stopped, "the runtime was stopped")); }

  std::future<void> future() { return promise_.get_future(); }

  void settle(const std::optional<Error>& error) {
    if (std::exchange(settled_, true)) return;
    error ? promise_.set_exception(std::make_exception_ptr(*error)) : promise_.set_value();
    if (const auto on_ready = std::exchange(on_ready_, {})) on_ready();
  }

 private:
  std::promise<void> promise_;
  std::function<void()> on_ready_;
  bool settled_ = false;
};

}  // namespace troupe::messages
