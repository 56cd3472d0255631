#include "tests/simulation/fiber.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace troupe::simulation {
namespace {

constexpr std::size_t stack_size = 120 << 10;

Fiber* entering = nullptr;

void leave_for([[maybe_unused]] const void* stack, [[maybe_unused]] std::size_t size,
               [[maybe_unused]] void** saved) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(saved, stack, size);
#endif
}

// NOLINTNEXTLINE(readability-non-const-parameter): the sanitizer writes to it.
void arrive_from([[maybe_unused]] const void** stack, [[maybe_unused]] std::size_t* size,
                 [[maybe_unused]] void* saved) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(saved, stack, size);
#endif
}

}  // namespace

Fiber::Fiber() : stack_(std::make_unique_for_overwrite<std::byte[]>(stack_size)) {
  getcontext(&own_);
  own_.uc_stack = {.ss_sp = stack_.get(), .ss_size = stack_size};
  makecontext(&own_, serve, 0);
}

void Fiber::serve() {
  Fiber& self = *entering;
  arrive_from(&self.caller_stack_, &self.caller_stack_size_, nullptr);
  while (true) {
    self.body_();
    self.body_ = nullptr;
    self.suspend();
  }
}

void Fiber::start(std::function<void()> body) {
  body_ = std::move(body);
  resume();
}

void Fiber::resume() {
  entering = this;
  void* saved = nullptr;
  leave_for(stack_.get(), stack_size, &saved);
  swapcontext(&caller_, &own_);
  arrive_from(nullptr, nullptr, saved);
}

void Fiber::suspend() {
  void* saved = nullptr;
  leave_for(caller_stack_, caller_stack_size_, &saved);
  swapcontext(&own_, &caller_);
  arrive_from(&caller_stack_, &caller_stack_size_, saved);
}

}  // namespace troupe::simulation
