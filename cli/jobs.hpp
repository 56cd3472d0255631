#pragma once

#include <filesystem>
#include <vector>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"

namespace troupe::cli {

struct OutputFile {
  Format format;
  std::filesystem::path path;
};

struct Job {
  Input input;
  std::vector<OutputFile> outputs;  ///< Those still to be written under the output folder.
};

struct Plan {
  std::vector<Job> jobs;
  std::size_t finished_before = 0;  ///< Inputs that were left out because their outputs exist.
  /// Whether results need their input's name. It follows from the arguments and not from the
  /// number of files in a folder, so that a script can rely on it.
  bool several_inputs = false;
};

/// Decides what to read and where to write, and changes nothing. Throws `UsageError` if two
/// results would go to one place, or one would replace an input.
Plan plan_jobs(const TranscribeCommand& command);

}  // namespace troupe::cli
