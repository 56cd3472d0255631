#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace troupe::config {

/// The cores that this process may use, by its affinity and its control groups.
int usable_cores();
/// The bytes of memory that it may use: the machine's, or its control groups' limit.
std::size_t usable_memory();

/// Whether an NVIDIA graphics card is on the PCI bus, with or without a driver.
bool has_nvidia_card(const std::filesystem::path& pci_devices = "/sys/bus/pci/devices");

struct CgroupLimits {
  std::optional<double> cores;
  std::optional<double> memory_bytes;
};

/// The tightest limits on the groups listed in `membership`, or on any group above them.
CgroupLimits read_cgroup_limits(const std::filesystem::path& membership = "/proc/self/cgroup",
                                const std::filesystem::path& mount = "/sys/fs/cgroup");

}  // namespace troupe::config
