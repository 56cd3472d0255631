#pragma once

#include <map>

#include "actors/policy/backoff.hpp"
#include "actors/supervisor/parent.hpp"

namespace troupe::actors {

/// Starts, restarts and retires the device actors.
class Devices {
 public:
  explicit Devices(const Parent& parent) : parent_(parent) {}

  /// The reason, if the device is out of use and requests should not wait for it.
  std::optional<Error> problem_of(const std::string& name) const;
  bool is_lost(const std::string& name) const;
  /// Null while it waits to restart. It must have no problem.
  DeviceActor actor_for(const std::string& name);

  std::shared_ptr<Executor> thread_of(const std::string& name) const {
    return devices_.at(name).thread;
  }

  void note_down(const caf::down_msg& down);
  void retire(const DeviceStuck& stuck);
  /// Retires the device for good, and tells the host unless it was lost already.
  void lose(const std::string& name, const std::string& reason);
  void note_return(const std::string& name) { devices_.at(name).stuck.reset(); }

  void report(const ReportState& request) const;
  void report(const ReportTimeline& request) const;

 private:
  struct Device {
    DeviceActor actor;
    std::shared_ptr<Executor> thread;
    Backoff backoff;
    std::string last_failure;
    std::optional<std::string> stuck;
    std::optional<std::string> lost;
  };

  const Parent& parent_;
  std::map<std::string, Device> devices_;
};

}  // namespace troupe::actors
