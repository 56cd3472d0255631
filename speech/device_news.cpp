#include "speech/device_news.hpp"

namespace troupe::speech {

std::vector<std::string> device_news(const std::vector<DeviceReport>& tried, bool names_choice) {
  std::vector<std::string> lines;
  const DeviceReport* fastest_failed = nullptr;
  for (const DeviceReport& device : tried) {
    const std::string named =
        device.name + (device.description.empty() ? "" : " (" + device.description + ")");
    if (device.problem.empty() && fastest_failed != nullptr) {
      lines.push_back("using the slower " + device.name + ", since " + fastest_failed->name +
                      " failed its check: " + fastest_failed->problem);
    } else if (device.problem.empty()) {
      if (names_choice) lines.push_back("using " + named);
    } else if (!device.name.starts_with("cpu:")) {
      lines.push_back("not using " + named + ": " + device.problem);
    } else if (fastest_failed == nullptr) {
      fastest_failed = &device;
    }
  }
  return lines;
}

}  // namespace troupe::speech
