#include "speech/backends.hpp"

#include <algorithm>

#include "config/machine.hpp"
#include "cpu/cpu_backend.hpp"
#include "troupe/error.hpp"

namespace troupe {
namespace {

constexpr int most_threads = 1024;

std::string name_of(const cpu::InstructionSet& set) { return "cpu:" + set.name; }

/// Empty if there is none.
std::string problem_of(const cpu::InstructionSet& set, bool int8) {
  const auto differences =
      compute::compare_with_reference(*cpu::make_backend(set, int8, 1), cpu::tolerance(int8));
  return differences.empty() ? "" : differences.front();
}

}  // namespace

std::vector<DeviceReport> list_devices() {
  const std::string cores = std::to_string(config::usable_cores());
  const std::string mebibytes = std::to_string(config::usable_memory() >> 20);
  const std::string description = cores + " cores, " + mebibytes + " MiB";
  std::vector<DeviceReport> reports;
  for (const auto& set : cpu::instruction_sets()) {
    std::string problem = problem_of(set, true);
    if (problem.empty()) problem = problem_of(set, false);
    reports.push_back({name_of(set), description, problem});
  }
  const auto first_sound = std::ranges::find(reports, "", &DeviceReport::problem);
  if (first_sound != reports.end()) first_sound->is_default = true;
  return reports;
}

speech::Device speech::choose_device(const DeviceOptions& options) {
  if (options.threads < 0 || options.threads > most_threads) {
    throw Error(ErrorCode::invalid_input,
                "threads must be 1 to " + std::to_string(most_threads) + ", or 0 for every core");
  }
  const int threads = options.threads > 0 ? options.threads : config::usable_cores();
  const bool int8 = options.precision != Precision::float32;
  const bool any = options.device == "auto" || options.device == "cpu";
  std::string choices = "auto, cpu";
  std::string problem;
  for (const auto& set : cpu::instruction_sets()) {
    choices += ", " + name_of(set);
    if (!any && options.device != name_of(set)) continue;
    problem = problem_of(set, int8);
    if (!problem.empty()) continue;
    return {"cpu", config::usable_memory(), std::max(1, threads / 4),
            [=] { return cpu::make_backend(set, int8, threads); }};
  }
  throw Error(ErrorCode::invalid_input,
              problem.empty()
                  ? "there is no device \"" + options.device + "\" here; the choices are " + choices
                  : "device " + options.device + " failed its check: " + problem);
}

}  // namespace troupe
