#pragma once

#include <map>
#include <string>

#include "cli/commands.hpp"
#include "cli/output_folder.hpp"

namespace troupe::cli {

/// Writes the outcome of each job, in any order: to its files at once, or to standard output in
/// the order of the plan. Throws if no further result could be written either.
class Results {
 public:
  /// How much output may wait for an earlier job to finish before `has_room` is false.
  static constexpr std::size_t max_waiting_bytes = std::size_t{32} << 20;

  /// `folder` is null unless the command has an output folder.
  Results(const TranscribeCommand& command, const Plan& plan, const OutputFolder* folder,
          Console& console)
      : command_(command), plan_(plan), folder_(folder), console_(console) {}

  /// Call it before the job's input is read.
  void start(std::size_t job);
  void succeed(std::size_t job, const Transcript& transcript);
  void fail(std::size_t job, const std::string& cause);

  bool has_room() const { return waiting_bytes_ < max_waiting_bytes; }
  std::size_t failures() const { return failures_; }

 private:
  void write_files(std::size_t job, const Transcript& transcript);
  void print_in_turn(std::size_t job, std::string text);

  const TranscribeCommand& command_;
  const Plan& plan_;
  const OutputFolder* folder_;
  Console& console_;
  std::map<std::size_t, Fingerprint> started_;
  std::map<std::size_t, std::string> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::size_t next_to_print_ = 0;
  std::size_t failures_ = 0;
};

}  // namespace troupe::cli
