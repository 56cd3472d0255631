#include "config/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

namespace troupe::config {
namespace {

namespace fs = std::filesystem;

/// The file's number at `index`; nothing for "max", -1 or a missing file, which all mean no limit.
std::optional<double> number_in(const fs::path& file, int index = 0) {
  std::ifstream stream(file);
  double value = 0;
  for (int field = 0; field <= index; ++field) stream >> value;
  return stream && value > 0 ? std::optional(value) : std::nullopt;
}

std::optional<double> ratio(std::optional<double> quota, std::optional<double> period) {
  return quota && period ? std::optional(*quota / *period) : std::nullopt;
}

void tighten(std::optional<double>& limit, std::optional<double> other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

// The names are those of version 2, and then of version 1.
void read_group(const fs::path& group, CgroupLimits& limits) {
  tighten(limits.cores, ratio(number_in(group / "cpu.max"), number_in(group / "cpu.max", 1)));
  tighten(limits.memory_bytes, number_in(group / "memory.max"));
  tighten(limits.cores,
          ratio(number_in(group / "cpu.cfs_quota_us"), number_in(group / "cpu.cfs_period_us")));
  tighten(limits.memory_bytes, number_in(group / "memory.limit_in_bytes"));
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& membership, const fs::path& mount) {
  CgroupLimits limits;
  std::ifstream lines(membership);
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, path)) {
    fs::path group = mount / controllers;
    read_group(group, limits);
    for (const auto& name : fs::path(path).relative_path()) read_group(group /= name, limits);
  }
  return limits;
}

bool has_nvidia_card(const fs::path& pci_devices) {
  const auto word_in = [](const fs::path& file) {
    std::string word;
    std::ifstream(file) >> word;
    return word;
  };
  std::error_code no_bus;
  return std::ranges::any_of(fs::directory_iterator(pci_devices, no_bus), [&](const auto& device) {
    // The class is that of display controllers, since NVIDIA makes bridges and sound devices too.
    return word_in(device.path() / "vendor") == "0x10de" &&
           word_in(device.path() / "class").starts_with("0x03");
  });
}

int usable_cores() {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : static_cast<int>(std::thread::hardware_concurrency());
  cores = std::min(cores, read_cgroup_limits().cores.value_or(cores));
  return std::max(1, static_cast<int>(std::ceil(cores)));
}

std::size_t usable_memory() {
  const auto physical = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return static_cast<std::size_t>(
      std::min(physical, read_cgroup_limits().memory_bytes.value_or(physical)));
}

}  // namespace troupe::config
