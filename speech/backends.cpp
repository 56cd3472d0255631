#include "speech/backends.hpp"

#include <algorithm>
#include <cstdlib>
#include <future>
#include <utility>

#include "base/suggestion.hpp"
#include "compute/real_size_check.hpp"
#include "config/machine.hpp"
#include "cpu/cpu_backend.hpp"
#include "gpu/gpu.hpp"
#include "troupe/error.hpp"

namespace troupe {
namespace {

using speech::Device;
using speech::DeviceChoice;
using speech::mebibytes;

constexpr int most_threads = 1024;
/// A card with no more memory than this has no room for the check at real sizes beside its driver.
constexpr std::size_t too_small_for_real_sizes = std::size_t{1} << 30;

[[noreturn]] void refuse(const std::string& reason) {
  throw Error(ErrorCode::invalid_input, reason);
}

/// What is wrong with a backend's results, or nothing.
std::string first_difference(compute::Backend& backend, const compute::Tolerance& tolerance) {
  // A prompt, a decode step and an encoder's many rows, which may have kernels of their own.
  for (const compute::Trial& trial :
       {compute::Trial{}, compute::Trial{.sequence_rows = {1, 1}},
        compute::Trial{.sequence_rows = {128}, .earlier_keys = 1, .outputs = 1}}) {
    const auto differences = compute::compare_with_reference(backend, tolerance, trial);
    if (!differences.empty()) return differences.front();
  }
  return "";
}

std::string name_of(const cpu::InstructionSet& set) { return "cpu:" + set.name; }
std::string name_of(const gpu::Card& card) { return "cuda:" + std::to_string(card.index); }

DeviceReport check(const cpu::InstructionSet& set, bool int8) {
  return {name_of(set),
          std::to_string(config::usable_cores()) + " cores, " + mebibytes(config::usable_memory()),
          first_difference(*cpu::make_backend(set, int8, 1), cpu::tolerance(int8))};
}

DeviceReport check(const gpu::Card& card) {
  DeviceReport report{name_of(card), card.model + ", " + mebibytes(card.memory_bytes),
                      card.problem};
  if (!report.problem.empty()) return report;
  try {
    const auto backend = gpu::make_backend(card.index);
    report.problem = first_difference(*backend, gpu::tolerance);
    // cuBLAS chooses its kernels by a product's size, so small trials say little of large ones.
    if (report.problem.empty() && card.memory_bytes > too_small_for_real_sizes)
      report.problem = compute::compare_at_real_sizes(*backend, gpu::tolerance).value_or("");
  } catch (const Error& error) {
    report.problem = error.what();
  }
  return report;
}

/// Each on a thread of its own: a card is slow to start, and the caller may have a current card.
std::vector<DeviceReport> check(const std::vector<gpu::Card>& cards) {
  std::vector<std::future<DeviceReport>> checks;
  checks.reserve(cards.size());
  for (const gpu::Card& card : cards) {
    checks.push_back(std::async(std::launch::async, [&card] { return check(card); }));
  }
  std::vector<DeviceReport> reports;
  reports.reserve(cards.size());
  for (auto& each : checks) reports.push_back(each.get());
  return reports;
}

Device device_of(const gpu::Card& card) {
  // A guess that gives an H100 eight windows at once, and a T4 two.
  constexpr int kept_busy_by_one = 16;
  return {name_of(card), card.memory_bytes,
          std::clamp(card.multiprocessors / kept_busy_by_one, 1, 8),
          [index = card.index] { return gpu::make_backend(index); },
          [index = card.index] { return gpu::free_bytes(index); }};
}

/// Whether the machine seems to have a card that the survey lacks, and the user has not hidden it.
bool misses_a_card(const gpu::Survey& survey) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  const bool is_hidden = visible != nullptr && (*visible == '\0' || *visible == '-');
  return survey.cards.empty() && !is_hidden &&
         (survey.has_faulty_driver || config::has_nvidia_card());
}

DeviceReport lack_of_cards(const gpu::Survey& survey) {
  return {.name = "gpu", .problem = survey.why_none};
}

/// The cards that `wanted` names and that give the reference's results.
DeviceChoice choose_gpus(const std::string& wanted) {
  gpu::Survey survey = gpu::find_cards();
  if (survey.cards.empty() && wanted != "auto") {
    refuse("device " + wanted + " cannot be used: " + survey.why_none);
  }
  if (misses_a_card(survey)) return {.tried = {lack_of_cards(survey)}};
  if (wanted.starts_with("cuda:")) {
    std::erase_if(survey.cards, [&](const gpu::Card& card) { return name_of(card) != wanted; });
  }
  DeviceChoice choice{.tried = check(survey.cards)};
  for (std::size_t i = 0; i < survey.cards.size(); ++i) {
    if (choice.tried[i].problem.empty()) choice.devices.push_back(device_of(survey.cards[i]));
  }
  return choice;
}

/// The first instruction set that `wanted` names and that gives the reference's results.
DeviceChoice choose_cpu(const std::string& wanted, const DeviceOptions& options) {
  const int threads = options.threads > 0 ? options.threads : config::usable_cores();
  const bool int8 = options.precision != Precision::float32;
  DeviceChoice choice;
  for (const auto& set : cpu::instruction_sets()) {
    if (wanted != "auto" && wanted != "cpu" && wanted != name_of(set)) continue;
    if (!choice.tried.emplace_back(check(set, int8)).problem.empty()) continue;
    choice.devices = {{"cpu", config::usable_memory(), std::max(1, threads / 4),
                       [=] { return cpu::make_backend(set, int8, threads); }}};
    break;
  }
  return choice;
}

[[noreturn]] void refuse_for_lack_of(const std::string& wanted, const DeviceChoice& choice) {
  if (!choice.tried.empty()) {
    const DeviceReport& last = choice.tried.back();
    refuse("device " + last.name + " cannot be used: " + last.problem);
  }
  std::vector<std::string> names{"auto", "cpu"};
  for (const auto& set : cpu::instruction_sets()) names.push_back(name_of(set));
  const std::vector<gpu::Card> cards = gpu::find_cards().cards;
  if (!cards.empty()) names.emplace_back("cuda");
  for (const gpu::Card& card : cards) names.push_back(name_of(card));
  std::string choices;
  for (const std::string& name : names) choices += (choices.empty() ? "" : ", ") + name;
  refuse("there is no device \"" + wanted + "\" here; the choices are " + choices +
         base::suggestion(wanted, names));
}

DeviceChoice choose_afresh(const DeviceOptions& options) {
  if (options.threads < 0 || options.threads > most_threads) {
    refuse("threads must be 1 to " + std::to_string(most_threads) + ", or 0 for every core");
  }
  const std::string& wanted = options.device;
  const bool names_gpu = wanted == "cuda" || wanted.starts_with("cuda:");
  const bool cpu_precision = options.precision != Precision::automatic;
  if (names_gpu && cpu_precision) refuse("a GPU works in float16, so its precision must be auto");

  DeviceChoice choice;
  if (names_gpu || (wanted == "auto" && !cpu_precision)) choice = choose_gpus(wanted);
  choice.is_automatic = wanted == "auto";
  if (!choice.devices.empty()) {
    const DeviceChoice cpu = choose_cpu("cpu", options);
    if (!cpu.devices.empty()) choice.spare = cpu.devices.front();
    return choice;
  }
  if (!names_gpu) {
    const DeviceChoice cpu = choose_cpu(wanted, options);
    choice.devices = cpu.devices;
    choice.tried.insert(choice.tried.end(), cpu.tried.begin(), cpu.tried.end());
  }
  if (choice.devices.empty()) refuse_for_lack_of(wanted, choice);
  return choice;
}

}  // namespace

std::vector<DeviceReport> list_devices() {
  const gpu::Survey survey = gpu::find_cards();
  std::vector<DeviceReport> reports = check(survey.cards);
  bool has_default = false;
  for (DeviceReport& report : reports) {
    report.is_default = report.problem.empty();
    has_default = has_default || report.is_default;
  }
  for (const auto& set : cpu::instruction_sets()) {
    DeviceReport& report = reports.emplace_back(check(set, true));
    if (report.problem.empty()) report = check(set, false);
    report.is_default = report.problem.empty() && !std::exchange(has_default, true);
  }
  if (survey.cards.empty()) reports.push_back(lack_of_cards(survey));
  return reports;
}

Placement DeviceChoice::placement() const {
  Placement placement{.falls_back = is_automatic};
  for (const Device& device : devices) placement.devices.push_back(device.name);
  if (spare) placement.spares = {spare->name};
  return placement;
}

const Device& DeviceChoice::device_of(const Replica& replica) const {
  for (const Device& device : devices) {
    if (device.name == replica.device) return device;
  }
  if (spare && spare->name == replica.device) return *spare;
  throw Error(ErrorCode::internal, "the adapter has no device \"" + replica.device + "\"");
}

void DeviceChoice::tell_of_fallback(const Replica& replica, const DeviceObserver& observer) const {
  if (spare && replica.device == spare->name && observer)
    observer({{replica.device, "no GPU can take " + replica.model}});
}

DeviceOptions checked(DeviceOptions options, const DeviceObserver& observer) {
  options.choice = std::make_shared<const DeviceChoice>(speech::choose_devices(options, observer));
  return options;
}

DeviceChoice speech::choose_devices(const DeviceOptions& options, const DeviceObserver& observer) {
  if (options.choice) return *options.choice;
  DeviceChoice choice = choose_afresh(options);
  if (observer) observer(choice.tried);
  return choice;
}

std::string speech::mebibytes(std::size_t bytes) {
  return std::to_string((bytes + (1U << 20) - 1) >> 20) + " MiB";
}

}  // namespace troupe
