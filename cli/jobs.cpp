#include "cli/jobs.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <map>

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;

/// The same for every name and link that leads to one file.
using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identify(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino};
}

void refuse_clashes(const std::vector<Job>& jobs, const Input& script) {
  std::map<FileIdentity, const Input*> readers;
  if (const auto identity = identify(script.name)) readers.emplace(*identity, &script);
  for (const Job& job : jobs) {
    const fs::path path = job.input.name == standard_input ? "/dev/stdin" : job.input.name;
    if (const auto identity = identify(path)) readers.emplace(*identity, &job.input);
  }
  std::map<std::string_view, const Input*> writers;
  for (const Job& job : jobs) {
    for (const OutputFile& output : job.outputs) {
      const std::string& path = output.path.native();
      if (const auto [first, is_new] = writers.emplace(path, &job.input); !is_new) {
        throw UsageError(first->second->name + " and " + job.input.name +
                         " would both be written to " + path + "; rename one, or leave it out");
      }
      if (const auto identity = identify(path); identity && readers.contains(*identity)) {
        throw UsageError("the output " + path + " would replace the input " +
                         readers.at(*identity)->name);
      }
    }
  }
}

}  // namespace

Plan plan_jobs(const TranscribeCommand& command) {
  Plan plan;
  std::error_code ignored;
  plan.several_inputs = command.inputs.size() > 1 || (command.inputs.front() != standard_input &&
                                                      fs::is_directory(command.inputs[0], ignored));
  if (command.output_file && plan.several_inputs) {
    throw UsageError(command.output_file->string() +
                     " can hold the result of only one file; end it with / to name a folder");
  }
  const bool subtitles = std::ranges::any_of(command.formats, is_subtitles);
  if (subtitles && plan.several_inputs && !command.output_dir) {
    throw UsageError("subtitles for several inputs or a folder need --output-dir");
  }

  for (Input& input : find_inputs(command.inputs)) plan.jobs.push_back({std::move(input)});
  if (!command.output_dir && !command.output_file) return plan;

  for (Job& job : plan.jobs) {
    if (!job.input.problem.empty()) continue;
    for (const Format format : command.formats) {
      const fs::path path =
          command.output_file
              ? *command.output_file
              : (*command.output_dir / job.input.relative).replace_extension(extensions.at(format));
      job.outputs.push_back({format, path, command.words});
    }
  }
  refuse_clashes(plan.jobs, {.name = command.script_file});
  if (command.output_file && !command.overwrite && is_taken(*command.output_file))
    refuse_to_replace(*command.output_file);
  return plan;
}

bool is_taken(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  // A folder is never replaced, and the write that fails says so.
  return fs::exists(status) && !fs::is_directory(status);
}

void refuse_to_replace(const fs::path& path) {
  throw std::runtime_error(path.string() + " exists, and may hold your edits; " +
                           "move it away, or pass --overwrite");
}

}  // namespace troupe::cli
