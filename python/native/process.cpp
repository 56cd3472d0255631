#include "python/native/process.hpp"

#include <Python.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <exception>
#include <mutex>

#include "troupe/error.hpp"

namespace troupe::python {
namespace {

std::atomic<bool> forked = false;

/// Before 3.14, an interpreter that is exiting ends a daemon thread that asks for the GIL by
/// unwinding its stack, and that aborts the process at the first `noexcept`. Such a thread waits
/// here for the exit instead, as it does in later versions.
void retake_gil(PyThreadState* thread) noexcept {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    while (true) pause();
  }
}

}  // namespace

void without_gil(const std::function<void()>& work) {
  PyThreadState* const thread = PyEval_SaveThread();
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  retake_gil(thread);
  if (failure) std::rethrow_exception(failure);
}

void watch_forks() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { forked = true; }); });
}

bool is_forked() { return forked; }

void refuse_if_forked() {
  if (!forked) return;
  throw Error(
      ErrorCode::stopped,
      "this process was forked from one that had started Troupe, and has none of its "
      "threads; use threads, or multiprocessing's start method \"spawn\" or \"forkserver\"");
}

}  // namespace troupe::python
