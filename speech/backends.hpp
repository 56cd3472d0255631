#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compute/backend.hpp"
#include "troupe/adapter.hpp"
#include "troupe/devices.hpp"

namespace troupe::speech {

/// A device that gave the reference's results.
struct Device {
  std::string name;  ///< Backends with the same name take turns.
  std::size_t memory_bytes = 0;
  /// How many sequences it takes to keep the device busy in an encoder.
  int parallel_sequences = 1;
  std::function<std::unique_ptr<compute::Backend>()> make_backend;
  /// Only for a GPU, whose memory is not the process's.
  std::function<std::size_t()> free_bytes;

  bool is_gpu() const { return free_bytes != nullptr; }

  /// Of an encoder's `steps`, each about a layer. A card stands idle between turns and takes only
  /// milliseconds for a layer, so there an encoder runs in four turns.
  int steps_in_a_turn(int steps) const { return is_gpu() ? (steps + 3) / 4 : 1; }
};

struct DeviceChoice {
  std::vector<Device> devices;  ///< At least one.
  std::optional<Device> spare;  ///< For when all of those are lost.
  std::vector<DeviceReport> tried;
  bool is_automatic = false;  ///< The spare then also takes a model that loads on no other.

  Placement placement() const;
  const Device& device_of(const Replica& replica) const;
  /// Tells the observer if the replica is on the spare.
  void tell_of_fallback(const Replica& replica, const DeviceObserver& observer) const;
};

/// The fastest devices that fit the options and give the reference's results. Throws an `Error`
/// that says why there is none. It tells `observer` what it tried, unless the options bring a
/// choice.
DeviceChoice choose_devices(const DeviceOptions& options, const DeviceObserver& observer = {});

/// Such as "64 MiB", rounded up.
std::string mebibytes(std::size_t bytes);

}  // namespace troupe::speech
