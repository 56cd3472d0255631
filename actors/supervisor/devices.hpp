#pragma once

#include <caf/send.hpp>
#include <map>

#include "actors/error_from.hpp"
#include "actors/policy/backoff.hpp"
#include "actors/supervisor/parent.hpp"

namespace troupe::actors {

/// Starts, restarts and retires the device actors.
class Devices {
 public:
  explicit Devices(const Parent& parent) : parent_(parent) {}

  /// The reason, if the device is out of use and requests should not wait for it.
  std::optional<Error> problem_of(const std::string& name) const {
    const auto found = devices_.find(name);
    if (found == devices_.end()) return std::nullopt;
    const Device& device = found->second;
    if (device.lost) return loss_of(name, *device.lost);
    if (device.stuck) return Error(ErrorCode::internal, "the device is retired: " + *device.stuck);
    if (!device.backoff.given_up(parent_.now())) return std::nullopt;
    return Error(
        ErrorCode::internal,
        "the device " + name + " has failed too often to be restarted: " + device.last_failure);
  }

  bool is_lost(const std::string& name) const {
    const auto found = devices_.find(name);
    return found != devices_.end() && found->second.lost;
  }

  /// Null while it waits to restart. It must have no problem.
  DeviceActor actor_for(const std::string& name) {
    Device& device = devices_[name];
    if (device.actor) return device.actor;
    if (parent_.now() < device.backoff.ready_at()) {
      parent_.wake_by(device.backoff.ready_at());
      return {};
    }
    if (!device.thread) device.thread = parent_.environment->executors->make({});
    device.actor =
        spawn_device(parent_.system, parent_.environment, {name, device.thread, parent_.self});
    parent_.watch(caf::actor_cast<caf::actor>(device.actor));
    return device.actor;
  }

  std::shared_ptr<Executor> thread_of(const std::string& name) const {
    return devices_.at(name).thread;
  }

  void note_down(const caf::down_msg& down) {
    for (auto& [name, device] : devices_) {
      if (device.actor != down.source) continue;
      device.actor = nullptr;
      device.last_failure = cause_of(down.reason);
      device.backoff.note_death(parent_.config().restarts, parent_.now());
      tell_manager(name);
    }
  }

  void retire(const DeviceStuck& stuck) {
    Device& device = devices_.at(stuck.name);
    device.actor = nullptr;
    device.stuck = stuck.problem;
    tell_manager(stuck.name);
    device.thread->post(
        {[] {},
         [self = parent_.self, name = stuck.name] { caf::anon_send(self, DeviceReturned{name}); }});
  }

  /// Retires the device for good, and tells the host unless it was lost already.
  void lose(const std::string& name, const std::string& reason) {
    if (is_lost(name)) return;
    devices_[name].lost = reason;
    const Environment& environment = *parent_.environment;
    if (!environment.config.on_device_lost) return;
    environment.callbacks->post(
        {[use = environment.callbacks_in_use->acquire(), tell = environment.config.on_device_lost,
          name, reason] { error_from([&] { tell(name, reason); }); }});
  }

  void note_return(const std::string& name) {
    devices_.at(name).stuck.reset();
    tell_manager(name);
  }

  void report(const ReportState& request) const {
    for (const auto& [name, device] : devices_) {
      const auto problem = problem_of(name);
      const DeviceState entry{name, problem ? problem->what() : "", device.backoff.deaths()};
      request.report->add([&](State& state) { state.devices.push_back(entry); });
      if (device.actor) caf::anon_send(device.actor, request);
    }
  }

  void report(const ReportTimeline& request) const {
    for (const auto& [name, device] : devices_) {
      if (device.actor) caf::anon_send(device.actor, request);
    }
  }

 private:
  struct Device {
    DeviceActor actor;
    std::shared_ptr<Executor> thread;
    Backoff backoff;
    std::string last_failure;
    std::optional<std::string> stuck;
    std::optional<std::string> lost;
  };

  void tell_manager(const std::string& name) const {
    const Device& device = devices_.at(name);
    const TimePoint until = device.stuck ? TimePoint::max() : device.backoff.ready_at();
    caf::anon_send(parent_.manager, DeviceTrouble{name, problem_of(name), until});
  }

  const Parent& parent_;
  std::map<std::string, Device> devices_;
};

}  // namespace troupe::actors
