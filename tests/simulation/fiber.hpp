#pragma once

#include <ucontext.h>

#include <cstddef>
#include <functional>
#include <memory>

namespace troupe::simulation {

/// A stack of its own for a job, so that simulated time can pass in the middle of plain code.
class Fiber {
 public:
  Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /// Each returns when the body suspends or ends. A fiber whose body has ended can start another.
  void start(std::function<void()> body);
  void resume();
  /// From within the body.
  void suspend();
  bool is_free() const { return !body_; }

 private:
  [[noreturn]] static void serve();

  std::unique_ptr<std::byte[]> stack_;
  ucontext_t own_{};
  ucontext_t caller_{};
  std::function<void()> body_;
  // AddressSanitizer must be told of each change of stack.
  const void* caller_stack_ = nullptr;
  std::size_t caller_stack_size_ = 0;
};

}  // namespace troupe::simulation
