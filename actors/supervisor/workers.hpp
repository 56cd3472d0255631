#pragma once

#include "actors/supervisor/devices.hpp"
#include "actors/supervisor/scheduler.hpp"

namespace troupe::actors {

/// Keeps the adapter actors and sessions of loaded replicas running on their devices.
class Workers {
 public:
  using Role = Instance::Role;

  Workers(const Parent& parent, Devices& devices, Scheduler& scheduler)
      : parent_(parent), devices_(devices), scheduler_(scheduler) {}

  /// The error for requests of this role, if no replica of the instance is worth waiting for.
  std::optional<Error> problem_of(const Instance& instance, Role role) const;
  /// Adds what the instance can do to what a node says of the model.
  void examine(const Instance& instance, Holding& holding) const;
  /// Starts what is wanted and due, dismisses what cannot go on, and ends the requests that have
  /// nothing to wait for.
  void tend(Instance& instance);
  void note_down(Instance& instance, const caf::down_msg& down);

 private:
  std::optional<Error> problem_of(const Instance::Replica& replica, Role role) const;
  /// Returns whether a worker has started.
  bool tend(const Instance& instance, Instance::Replica& replica, Role role);

  const Parent& parent_;
  Devices& devices_;
  Scheduler& scheduler_;
};

}  // namespace troupe::actors
