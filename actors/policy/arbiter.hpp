#pragma once

#include <span>

#include "actors/policy/order.hpp"

namespace troupe::actors {

/// Chooses whose turn is next on a device.
///
/// The best claim decides first. Among equals, a decode step costs nearly the same for one member
/// as for many, so the other stages go ahead to fill its batch, until it has waited too long.
class Arbiter {
 public:
  explicit Arbiter(const SchedulingConfig& config) : config_(config) {}

  /// The index of the winning bid; there must be at least one.
  std::size_t choose(std::span<const messages::Bid> bids, TimePoint now);

 private:
  SchedulingConfig config_;
  int decode_turns_ = 0;  ///< In a row, up to now.
};

}  // namespace troupe::actors
