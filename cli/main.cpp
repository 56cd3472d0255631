#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <concepts>
#include <csignal>

#include "base/shortage.hpp"
#include "cli/arguments.hpp"
#include "cli/interrupts.hpp"
#include "cli/known_names.hpp"
#include "cli/out_of_memory.hpp"

namespace troupe::cli {
namespace {

/// Puts /dev/null in place of each closed stream, or the next file to be opened would take its
/// number and get its data. Each is opened in the wrong direction, so that using it still fails.
void fill_closed_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// A name is tried before anything is suggested, since the hub has more names than are known here.
template <class Chosen>
ExitStatus run_with_suggestions(const Chosen& command, Console& console) try {
  return run(command, console);
} catch (const Error& error) {
  if constexpr (std::derived_from<Chosen, ModelCommand>) {
    if (error.code() == ErrorCode::model_unavailable)
      throw Error(error.code(), error.what() + suggestion_after(error.what(), command.config));
  }
  throw;
}

ExitStatus run_program(std::span<char*> arguments) {
  fill_closed_standard_streams();
  exit_with_message_if_memory_runs_out();
#ifdef __GLIBC__
  // Sound buffers then go back to the system, and do not pile up in each thread's own heap.
  mallopt(M_MMAP_THRESHOLD, 256 << 10);
  // Each such heap reserves 64 MiB of address space, and a thread that finds no room for one can
  // allocate next to nothing. So under a limit they share one.
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
    mallopt(M_ARENA_MAX, 1);
#endif
  // A closed pipe and a limit on file size are failed writes, to be reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  Console console;
  try {
    const InterruptWatcher watcher;
    const auto command = parse_arguments(arguments, console);
    if (!command) return ExitStatus::success;
    return std::visit([&](const auto& chosen) { return run_with_suggestions(chosen, console); },
                      *command);
  } catch (const UsageError& error) {
    console.report(error.what());
    return ExitStatus::usage;
  } catch (const std::exception& error) {
    const char* shortage = shortage_behind(error);
    console.report(shortage != nullptr ? shortage : error.what());
    return ExitStatus::failure;
  }
}

}  // namespace
}  // namespace troupe::cli

int main(int argc, char** argv) {
  return static_cast<int>(troupe::cli::run_program({argv + (argc > 0 ? 1 : 0), argv + argc}));
}
