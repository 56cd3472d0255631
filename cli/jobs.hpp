#pragma once

#include <filesystem>
#include <vector>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"

namespace troupe::cli {

struct OutputFile {
  Format format;
  std::filesystem::path path;
  bool words = false;  ///< Whether JSON has word times.
};

struct Job {
  Input input;
  std::vector<OutputFile> outputs;  ///< Those still to be written. Standard output has none.
};

struct Plan {
  std::vector<Job> jobs;
  /// Whether results need their input's name. It follows from the arguments and not from the
  /// number of files in a folder, so that a script can rely on it.
  bool several_inputs = false;
};

/// Decides what to read and where to write, and changes nothing. Throws `UsageError` if two
/// results would go to one place, or one would replace an input.
Plan plan_jobs(const TranscribeCommand& command);

/// Whether writing there would replace something, be it only a broken link.
bool is_taken(const std::filesystem::path& path);

[[noreturn]] void refuse_to_replace(const std::filesystem::path& path);

}  // namespace troupe::cli
