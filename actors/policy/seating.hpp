#pragma once

#include "actors/policy/fair_queue.hpp"

namespace troupe::actors {

/// Shares out a staged model's places in the batch and its cache. A segment goes onto the device
/// only with both. One that pauses for its reader gives up its place and keeps its cache.
class Seating {
 public:
  using SegmentId = messages::SegmentId;

  Seating(const SchedulingConfig& config, int places, std::size_t cache_bytes)
      : line_(config), free_places_(places), cache_bytes_(cache_bytes) {}

  bool is_seated(SegmentId segment) const;
  /// `bytes` must fit the whole cache.
  void wait_for_seat(const Claim& claim, std::size_t bytes, TimePoint now);
  /// Those that get a seat now. Nobody passes the first in line, or small segments could starve a
  /// large one. But a caller that must leave the rest of the seats to others is not in line.
  std::vector<SegmentId> seat_in_order(TimePoint now);
  /// Whether the first in line is of a caller that has no seat, and so no share of the device.
  bool keeps_a_caller_out(TimePoint now);
  /// Out of its seat, or out of the line. Does nothing if it has neither.
  void leave(SegmentId segment, messages::Duration device_time, TimePoint now);

  void pause(SegmentId segment, TimePoint now);
  /// It does not wait in line, where its cache could hold up those in front.
  void resume(SegmentId segment);
  /// If the first in line can only get its cache from paused segments: the longest paused, and
  /// since when.
  std::optional<std::pair<SegmentId, TimePoint>> paused_in_the_way(TimePoint now) const;

  std::size_t reserved_bytes() const { return reserved_bytes_; }

 private:
  struct Seat {
    CallerId caller = 0;
    std::size_t bytes = 0;
    std::optional<Claim> waiting;
    std::optional<TimePoint> paused_since;
  };

  std::optional<Claim> first_in_line(TimePoint now) const;
  void count_places(const Seat& seat, int change);

  std::map<SegmentId, Seat> seats_;
  FairQueue line_;
  int free_places_;  // Below 0 while more have resumed than there is room for in one turn.
  std::size_t cache_bytes_;
  std::size_t reserved_bytes_ = 0;
  std::size_t paused_bytes_ = 0;
};

}  // namespace troupe::actors
