#include "actors/children/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <memory>
#include <system_error>

#include "base/frames.hpp"
#include "troupe/error.hpp"

namespace troupe::actors {
namespace {

constexpr int image_descriptor = 3;
constexpr const char* image_path = "/proc/self/fd/3";

/// `cause` is an error number, or 0.
void check(int cause, const ChildProgram& program) {
  if (cause == 0) return;
  const bool may_pass = cause == EAGAIN || cause == ENOMEM || cause == EMFILE || cause == ENFILE;
  throw Error(may_pass ? ErrorCode::overloaded : ErrorCode::model_unavailable,
              "cannot start " + program.name + ": " + std::generic_category().message(cause));
}

Descriptor file_in_memory(const ChildProgram& program) {
  // MFD_EXEC: since Linux 6.3 a system may insist on it, and earlier ones refuse it.
  constexpr unsigned executable = 0x10;
  Descriptor file(memfd_create(program.name.c_str(), MFD_CLOEXEC | executable));
  if (!file.is_open() && errno == EINVAL)
    file = Descriptor(memfd_create(program.name.c_str(), MFD_CLOEXEC));
  check(file.is_open() ? 0 : errno, program);
  check(write_all(file.get(), program.image).value(), program);
  return file;
}

std::string ending_of(int status) {
  if (WIFSIGNALED(status)) return std::string("a signal: ") + strsignal(WTERMSIG(status));
  return "status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

ChildProcess::ChildProcess(ChildProgram program) : program_(std::move(program)) {
  std::array<int, 2> ends{};
  check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno, program_);
  socket_ = Descriptor(ends[0]);
  far_end_ = Descriptor(ends[1]);
}

ChildProcess::~ChildProcess() { kill_and_wait(); }

Answer ChildProcess::ask(std::string_view question) {
  if (far_end_.is_open()) start();
  if (send_frame(socket_.get(), question)) {
    if (auto bytes = receive_frame(socket_.get())) return {std::move(*bytes)};
  }
  return {.failure = "its process ended with " + ending_of(kill_and_wait())};
}

void ChildProcess::hang_up() const { shutdown(socket_.get(), SHUT_RDWR); }

void ChildProcess::start() {
  const Descriptor socket = std::move(far_end_);
  const Descriptor image = file_in_memory(program_);

  posix_spawn_file_actions_t files;
  check(posix_spawn_file_actions_init(&files), program_);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &files, posix_spawn_file_actions_destroy);
  check(posix_spawn_file_actions_adddup2(&files, socket.get(), STDIN_FILENO), program_);
  check(posix_spawn_file_actions_adddup2(&files, image.get(), image_descriptor), program_);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    check(posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_WRONLY, 0), program_);
  check(posix_spawn_file_actions_addclosefrom_np(&files, image_descriptor + 1), program_);

  // In a group of its own, it does not get the Ctrl-C that tells its parent to finish up.
  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
  posix_spawnattr_setflags(&settings,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&settings, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&settings, &signals);

  const std::array<char*, 2> arguments{program_.name.data(), nullptr};
  pid_t id = 0;
  const int cause = posix_spawn(&id, image_path, &files, &settings, arguments.data(), environ);
  posix_spawnattr_destroy(&settings);
  check(cause, program_);
  id_ = id;
}

int ChildProcess::kill_and_wait() {
  const pid_t id = std::exchange(id_, 0);
  // A host may collect every child's status itself, after which the id can be another process's.
  siginfo_t unused{};
  if (id == 0 || waitid(P_PID, id, &unused, WEXITED | WNOHANG | WNOWAIT) != 0) return 0;
  kill(-id, SIGKILL);
  // Its children become ours if we are a container's first process.
  int own_status = 0;
  while (true) {
    int status = 0;
    const pid_t ended = waitpid(-id, &status, 0);
    if (ended == id) own_status = status;
    if (ended < 0 && errno != EINTR) return own_status;
  }
}

}  // namespace troupe::actors
