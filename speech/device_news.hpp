#pragma once

#include <string>
#include <vector>

#include "troupe/devices.hpp"

namespace troupe::speech {

/// The lines for the user about what a `DeviceObserver` was told. Devices that cannot be used are
/// always told of, and so is a fall to slower CPU kernels. Other devices in use are named only if
/// `names_choice` is set.
std::vector<std::string> device_news(const std::vector<DeviceReport>& tried, bool names_choice);

}  // namespace troupe::speech
