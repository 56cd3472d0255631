#pragma once

#include <chrono>
#include <memory>

#include "actors/children/child_process.hpp"

namespace troupe::actors {

/// Runs code that may crash or hang in child processes, which an actor supervises. They start as
/// they are needed, and end with the pool. The actor has a system of its own, so that any adapter
/// can have a pool.
class ProcessPool {
 public:
  struct Limits {
    int processes = 1;  ///< When all are busy, questions wait in the order that they came.
    std::chrono::milliseconds answer_time{};  ///< A process that takes longer is killed.
  };

  ProcessPool(ChildProgram program, Limits limits);
  ~ProcessPool();

  /// Blocks, and may be called from many threads. A process that fails is replaced, and its
  /// successor gets the question once more, since the cause may have been another. Throws an
  /// `Error` if no process can be started.
  Answer ask(std::string question);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace troupe::actors
