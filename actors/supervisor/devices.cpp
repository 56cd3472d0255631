#include "actors/supervisor/devices.hpp"

#include <caf/send.hpp>

#include "actors/error_from.hpp"

namespace troupe::actors {

std::optional<Error> Devices::problem_of(const std::string& name) const {
  const auto found = devices_.find(name);
  if (found == devices_.end()) return std::nullopt;
  const Device& device = found->second;
  if (device.lost) return DeviceLost("the device " + name + " is lost: " + *device.lost);
  if (device.stuck) return Error(ErrorCode::internal, "the device is retired: " + *device.stuck);
  if (!device.backoff.given_up(parent_.now())) return std::nullopt;
  return Error(
      ErrorCode::internal,
      "the device " + name + " has failed too often to be restarted: " + device.last_failure);
}

bool Devices::is_lost(const std::string& name) const {
  const auto found = devices_.find(name);
  return found != devices_.end() && found->second.lost;
}

DeviceActor Devices::actor_for(const std::string& name) {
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

void Devices::note_down(const caf::down_msg& down) {
  for (auto& [name, device] : devices_) {
    if (device.actor != down.source) continue;
    device.actor = nullptr;
    device.last_failure = cause_of(down.reason);
    device.backoff.note_death(parent_.config().restarts, parent_.now());
  }
}

void Devices::retire(const DeviceStuck& stuck) {
  Device& device = devices_.at(stuck.name);
  device.actor = nullptr;
  device.stuck = stuck.problem;
  device.thread->post({[] {}, [self = parent_.self,
                               name = stuck.name] { caf::anon_send(self, DeviceReturned{name}); }});
}

void Devices::lose(const std::string& name, const std::string& reason) {
  if (is_lost(name)) return;
  devices_[name].lost = reason;
  const Environment& environment = *parent_.environment;
  if (!environment.config.on_device_lost) return;
  environment.callbacks->post(
      {[use = environment.callbacks_in_use->acquire(), tell = environment.config.on_device_lost,
        name, reason] { error_from([&] { tell(name, reason); }); }});
}

void Devices::report(const ReportState& request) const {
  for (const auto& [name, device] : devices_) {
    const auto problem = problem_of(name);
    const DeviceState entry{name, problem ? problem->what() : "", device.backoff.deaths()};
    request.report->add([&](State& state) { state.devices.push_back(entry); });
    if (device.actor) caf::anon_send(device.actor, request);
  }
}

void Devices::report(const ReportTimeline& request) const {
  for (const auto& [name, device] : devices_) {
    if (device.actor) caf::anon_send(device.actor, request);
  }
}

}  // namespace troupe::actors
