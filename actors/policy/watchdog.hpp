#pragma once

#include "messages/values.hpp"

namespace troupe::actors {

/// Tells when something has not moved for a limit, give or take a quarter. It counts checks and not
/// time, so that a process that was suspended does not wake up to find everything stuck.
class Watchdog {
 public:
  static messages::Duration interval(messages::Duration limit) { return limit / checks_in_limit; }

  /// Call it once an interval.
  bool has_expired(bool moved) {
    quiet_checks_ = moved ? 0 : quiet_checks_ + 1;
    return quiet_checks_ >= checks_in_limit;
  }

 private:
  static constexpr int checks_in_limit = 4;

  int quiet_checks_ = 0;
};

}  // namespace troupe::actors
