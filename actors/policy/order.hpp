#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "messages/values.hpp"
#include "troupe/config.hpp"

namespace troupe::actors {

using messages::Claim;
using messages::TimePoint;

/// What counts of a claim at one moment. The lower goes first.
struct Standing {
  std::int64_t negated_priority;
  TimePoint due;
  std::int64_t service_class;

  auto operator<=>(const Standing&) const = default;
};

/// Orders claims by priority, then due time, then least device time received, all with ageing;
/// equals keep their order of arrival.
struct Order {
  SchedulingConfig config;
  TimePoint now;

  Standing standing(const Claim& claim) const;
  bool operator()(const Claim& left, const Claim& right) const;
};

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

 private:
  // Ageing never reorders a lane, so only the lanes' heads need comparing.
  using LaneKey = std::tuple<int, bool, std::int64_t>;
  struct LaneOrder {
    bool operator()(const Claim& left, const Claim& right) const {
      return std::tie(left.due, left.waiting_since, left.segment) <
             std::tie(right.due, right.waiting_since, right.segment);
    }
  };

  LaneKey lane_of(const Claim& claim) const;

  SchedulingConfig config_;
  std::map<LaneKey, std::set<Claim, LaneOrder>> lanes_;
};

}  // namespace troupe::actors
