#pragma once

#include <algorithm>
#include <map>
#include <tuple>

#include "messages/values.hpp"
#include "troupe/config.hpp"

namespace troupe::actors {

using messages::CallerId;
using messages::Claim;
using messages::Pace;
using messages::TimePoint;

/// A claim's rank at one moment, after ageing. The lower goes first.
struct Standing {
  std::int64_t negated_priority;
  TimePoint due;
  std::int64_t service_class;

  auto operator<=>(const Standing&) const = default;
};

/// Orders one caller's claims by priority, then due time, then least device time received, all
/// with ageing; equals keep their order of arrival.
struct Order {
  const SchedulingConfig& config;
  TimePoint now;
  TimePoint horizon = TimePoint::max();  ///< A later due time counts as none.

  /// `TimePoint::max()` if it has none. A listener's due time counts only within `listener_lead` of
  /// running dry. One that has heard nothing yet is due in half of `listener_lead`.
  TimePoint due_time(const Claim& claim) const;
  Standing standing(const Claim& claim) const;
  bool operator()(const Claim& left, const Claim& right) const;
};

/// Counts a turn against one of its `members`. What a claim has gained by waiting lasts for a whole
/// quantum, or long work would get one short turn for each long wait.
void charge(Claim& claim, messages::Duration turn, std::size_t members, const Order& order);

/// Moves a listener's due time on by the length of the sound that has just been made.
void note_sound(Claim& claim, messages::Duration plays_for, TimePoint now);

/// Waiting claims, at most one for a segment. The cost of an operation grows with the number of
/// different priorities, and only by the logarithm of the number of claims.
class ClaimQueue {
 public:
  explicit ClaimQueue(const SchedulingConfig& config) : config_(config) {}

  bool empty() const { return lanes_.empty(); }
  void push(const Claim& claim);
  /// `claim` is as it was pushed. Does nothing if it is not there.
  void erase(const Claim& claim);
  /// The queue must not be empty.
  Claim first(TimePoint now) const;
  /// Of those with at least this priority whose due time has come, the first.
  std::optional<Claim> first_overdue(int priority, TimePoint now) const;

 private:
  // Ageing never reorders a lane, so only the lanes' heads need comparing. A claim with a due time
  // is in two: one in the order of due times, and one in the order of waiting.
  using LaneKey = std::tuple<int, bool, Pace, std::int64_t>;
  using Place = std::tuple<TimePoint, TimePoint, messages::SegmentId>;

  std::pair<LaneKey, Place> position(const Claim& claim, bool by_due) const;

  const SchedulingConfig& config_;
  std::map<LaneKey, std::map<Place, Claim>> lanes_;
};

}  // namespace troupe::actors
