#include "cli/jobs.hpp"

#include <sys/stat.h>

#include <map>

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;

const std::map<Format, fs::path> extensions{
    {Format::text, ".txt"}, {Format::json, ".json"}, {Format::srt, ".srt"}, {Format::vtt, ".vtt"}};

/// The same for every name and link that leads to one file.
using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identify(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino};
}

void refuse_clashes(const std::vector<Job>& jobs) {
  std::map<FileIdentity, const Input*> readers;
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
                         " would both be written to " + path);
      }
      if (const auto identity = identify(path); identity && readers.contains(*identity)) {
        throw UsageError("the output " + path + " would replace the input " +
                         readers.at(*identity)->name);
      }
    }
  }
}

/// Returns how many jobs have nothing left to write, and so are removed.
std::size_t drop_finished(std::vector<Job>& jobs) {
  for (Job& job : jobs) {
    std::erase_if(job.outputs, [](const OutputFile& output) {
      std::error_code ignored;
      return fs::is_regular_file(output.path, ignored);
    });
  }
  return std::erase_if(
      jobs, [](const Job& job) { return job.input.problem.empty() && job.outputs.empty(); });
}

}  // namespace

Plan plan_jobs(const TranscribeCommand& command) {
  Plan plan;
  std::error_code ignored;
  plan.several_inputs = command.inputs.size() > 1 || (command.inputs.front() != standard_input &&
                                                      fs::is_directory(command.inputs[0], ignored));
  const bool subtitles =
      command.formats.contains(Format::srt) || command.formats.contains(Format::vtt);
  if (subtitles && plan.several_inputs && !command.output_dir) {
    throw UsageError("subtitles for several inputs or a folder need --output-dir");
  }

  for (Input& input : find_inputs(command.inputs)) plan.jobs.push_back({std::move(input)});
  if (!command.output_dir) return plan;

  for (Job& job : plan.jobs) {
    if (!job.input.problem.empty()) continue;
    for (const Format format : command.formats) {
      fs::path path = *command.output_dir / job.input.relative;
      job.outputs.push_back({format, path.replace_extension(extensions.at(format))});
    }
  }
  refuse_clashes(plan.jobs);
  if (!command.overwrite) plan.finished_before = drop_finished(plan.jobs);
  return plan;
}

}  // namespace troupe::cli
