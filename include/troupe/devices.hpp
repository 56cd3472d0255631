#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace troupe {

namespace speech {
struct DeviceChoice;
}

enum class Precision {
  automatic,  ///< int8 on a CPU, and float16 on a GPU. The others are for a CPU only.
  int8,       ///< Weights and their inputs in 8 bits, caches in float16.
  float32,
};

struct DeviceOptions {
  /// "cpu", "cuda" for every GPU, or a name from `list_devices`. "auto" is every GPU that gives
  /// the reference's results, or else the CPU.
  std::string device = "auto";
  Precision precision = Precision::automatic;
  int threads = 0;  ///< 0 for every core that the process may use.
  std::shared_ptr<const speech::DeviceChoice> choice;  ///< From `checked`. It overrides the rest.
};

struct DeviceReport {
  std::string name;         ///< Such as "cpu:avx2" or "cuda:0".
  std::string description;  ///< Empty for the entry "gpu", which says why there is none.
  std::string problem;      ///< Why it cannot be used; empty if it gave the reference's results.
  bool is_default = false;
};

/// Told of the devices that were tried; those with no problem are in use. It is told again, on
/// another thread, whenever a model falls back to the CPU.
using DeviceObserver = std::function<void(const std::vector<DeviceReport>&)>;

/// The same, with the devices checked and chosen once for all adapters that are given the result.
/// Throws `Error` if the options name no usable device.
DeviceOptions checked(DeviceOptions options, const DeviceObserver& observer = {});

/// Checks every device against the reference backend.
std::vector<DeviceReport> list_devices();

}  // namespace troupe
