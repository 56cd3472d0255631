#pragma once

#include <sys/types.h>

#include "base/descriptor.hpp"
#include "messages/values.hpp"

namespace troupe::actors {

/// A program that answers each frame (base/frames.hpp) with another. Its standard input is the
/// socket for both, and it ends when that does.
struct ChildProgram {
  std::string name;
  /// The bytes of its executable. They run from memory, so a host has no file to install or find.
  std::string_view image;
};

using messages::Answer;

/// One run of a program. It starts at the first question, in a process group of its own and with
/// none of our descriptors, and is killed with all its children when this is destroyed.
class ChildProcess {
 public:
  /// Does not block. Throws an `Error` if there are no descriptors left.
  explicit ChildProcess(ChildProgram program);
  ~ChildProcess();

  /// Blocks. After a failure the process has gone. Throws an `Error` if it cannot be started.
  Answer ask(std::string_view question);
  /// Makes `ask` fail, now or later. It does not block, and may be called from any thread.
  void hang_up() const;

 private:
  void start();
  /// Returns the status that `waitpid` gave, or 0 if the host has collected it.
  int kill_and_wait();

  ChildProgram program_;
  Descriptor socket_;
  Descriptor far_end_;  // Until the process has it.
  pid_t id_ = 0;
};

}  // namespace troupe::actors
