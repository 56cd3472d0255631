#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "troupe/staged_model.hpp"

// The plain values that messages carry. Nothing here knows CAF, so policies can use them.
namespace troupe::messages {

using Duration = std::chrono::nanoseconds;
using TimePoint = std::chrono::steady_clock::time_point;

/// Rises in the order of arrival.
using RequestId = std::uint64_t;

struct SegmentId {
  RequestId request = 0;
  int index = 0;

  auto operator<=>(const SegmentId&) const = default;
};

/// Requests with equal keys share a session.
struct ModelKey {
  std::string kind;
  std::string model;

  auto operator<=>(const ModelKey&) const = default;
};

/// A segment's case for going first.
struct Claim {
  SegmentId segment;
  int priority = 0;
  std::optional<TimePoint> due;
  Duration served{};  ///< Device time that its request had been given when it was cut.
  TimePoint waiting_since;
};

/// A stage's standing offer to its device.
struct Bid {
  Need stage = Need::nothing;
  Claim claim;              ///< That of its first member.
  TimePoint waiting_since;  ///< When the stage last had a turn, or came to have work.
};

/// A sequence, with the model that it needs. One actor or job has the use of it at a time; a job
/// co-owns it so that the job can be abandoned.
struct SequenceBox {
  std::shared_ptr<StagedModel> model;
  std::unique_ptr<Sequence> sequence;
};

/// A segment on its way through a session.
struct Member {
  Claim claim;
  std::shared_ptr<SequenceBox> box;
  Duration device_time{};  ///< Its share of the turns that it was in.
};

struct MemberProgress {
  Member member;
  Progress progress;
};

}  // namespace troupe::messages
