#include "cli/out_of_memory.hpp"

#include <cerrno>
#include <cstdlib>
#include <exception>
#include <mutex>

#include "base/shortage.hpp"
#include "cli/commands.hpp"

namespace troupe::cli {
namespace {

std::terminate_handler usual_handler = nullptr;

const char* shortage_behind_termination() {
  // While the stack unwinds there is no current exception, but the failed allocation has set errno.
  if (!std::current_exception()) return errno == ENOMEM ? "out of memory" : nullptr;
  try {
    std::rethrow_exception(std::current_exception());
  } catch (const std::exception& error) {
    return shortage_behind(error);
  } catch (...) {
    return nullptr;
  }
}

void on_termination() {
  const char* shortage = shortage_behind_termination();
  if (shortage == nullptr) return usual_handler();
  static std::mutex first_to_say_so;
  first_to_say_so.lock();
  for (const char* part : {"troupe: ", shortage, "\n"}) write_message(part);
  std::_Exit(static_cast<int>(ExitStatus::failure));
}

}  // namespace

void exit_with_message_if_memory_runs_out() { usual_handler = std::set_terminate(on_termination); }

}  // namespace troupe::cli
