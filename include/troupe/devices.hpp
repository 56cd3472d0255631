#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace troupe {

enum class Precision {
  automatic,  ///< The fastest that the device has.
  int8,       ///< Weights and their inputs in 8 bits, caches in float16.
  float32,
};

struct DeviceOptions {
  std::string device = "auto";  ///< "auto", "cpu", or a name from `list_devices`.
  Precision precision = Precision::automatic;
  int threads = 0;  ///< 0 for every core that the process may use.
};

struct DeviceReport {
  std::string name;  ///< Such as "cpu:avx2".
  std::string description;
  std::string problem;  ///< Why it cannot be used; empty if it gave the reference's results.
  bool is_default = false;
};

/// Checks every device against the reference backend.
std::vector<DeviceReport> list_devices();

}  // namespace troupe
