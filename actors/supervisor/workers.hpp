#pragma once

#include "actors/supervisor/devices.hpp"
#include "actors/supervisor/router.hpp"

namespace troupe::actors {

/// Keeps the adapter actors and sessions of loaded models running on their devices.
class Workers {
 public:
  Workers(const Parent& parent, Devices& devices, Router& router)
      : parent_(parent), devices_(devices), router_(router) {}

  /// Why a request of this way cannot wait for the instance, if so.
  std::optional<Error> problem_of(Instance& instance, Way way) const;
  /// Starts what is wanted and due, and ends the requests that have nothing to wait for.
  void tend(Instance& instance);
  void note_down(Instance& instance, const caf::down_msg& down);

 private:
  void tend(Instance& instance, Way way);

  const Parent& parent_;
  Devices& devices_;
  Router& router_;
};

}  // namespace troupe::actors
