#pragma once

#include <functional>
#include <memory>
#include <string>

#include "compute/backend.hpp"
#include "troupe/devices.hpp"

namespace troupe::speech {

/// A device that gave the reference's results.
struct Device {
  std::string name;  ///< Backends with the same name take turns.
  std::size_t memory_bytes = 0;
  /// How many sequences it takes to keep the device busy in an encoder.
  int parallel_sequences = 1;
  std::function<std::unique_ptr<compute::Backend>()> make_backend;
};

/// The fastest sound device that fits the options. Throws an `Error` that says why there is none.
Device choose_device(const DeviceOptions& options);

}  // namespace troupe::speech
