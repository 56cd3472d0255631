#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <boost/test/unit_test.hpp>
#include <climits>

#include "troupe/adapter.hpp"
#include "troupe/runtime.hpp"

namespace {
std::atomic<int> threads_left = INT_MAX;
}

// This program's threads fail to start, as they do with no room for a stack, once none are left.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* settings,
                              void* (*work)(void*), void* argument) noexcept {
  static const auto real =
      reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return --threads_left < 0 ? EAGAIN : real(thread, settings, work, argument);
}

namespace troupe {
namespace {

struct Greeter final : Model {
  void run(Task& task) override { task.emit(1); }
};

struct GreeterAdapter final : Adapter {
  std::shared_ptr<Model> load(const Replica& /*replica*/) override {
    return std::make_shared<Greeter>();
  }
};

/// From starting a runtime to destroying it. Returns the error, if there was one.
std::optional<Error> serve_one_request() try {
  std::promise<Ending> ended;
  Runtime runtime;
  runtime.add_adapter("greet", std::make_shared<GreeterAdapter>());
  runtime.submit_with_callback({.kind = "greet"}, [&](Chunk chunk) {
    if (auto* ending = std::get_if<Ending>(&chunk)) ended.set_value(std::move(*ending));
  });
  return ended.get_future().get().error;
} catch (const Error& error) {
  return error;
}

BOOST_AUTO_TEST_CASE(whichever_thread_is_the_first_to_fail_the_host_gets_an_error) {
  int threads = 0;
  for (; threads < 30; ++threads) {
    threads_left = threads;
    const auto error = serve_one_request();
    if (!error) break;
    BOOST_TEST(
        std::string_view(error->what()).ends_with("out of memory, or at the limit on threads"),
        "with " << threads << " threads: " << error->what());
  }
  threads_left = INT_MAX;
  BOOST_TEST((threads > 3 && threads < 30));
}

}  // namespace
}  // namespace troupe
