#pragma once

#include "actors/policy/fair_queue.hpp"

namespace troupe::actors {

/// Admits segments to a staged model's continuous batch. A seat is a place in the batch together
/// with room in the KV cache. A segment that pauses for its reader gives up only its place.
class Seating {
 public:
  using SegmentId = messages::SegmentId;

  Seating(const SchedulingConfig& config, int places, std::size_t kv_cache_bytes)
      : queue_(config), free_places_(places), kv_cache_bytes_(kv_cache_bytes) {}

  bool is_seated(SegmentId segment) const;
  /// `bytes` must fit the whole KV cache.
  void wait_for_seat(const Claim& claim, std::size_t bytes, TimePoint now);
  /// Those that get a seat now. Nobody overtakes the head of the queue, or small segments could
  /// starve a large one. But a caller that has its full share of the seats is skipped.
  std::vector<SegmentId> seat_in_order(TimePoint now);
  /// Whether the first in the queue is of a caller that has no seat, and so no share of the device.
  bool keeps_a_caller_out(TimePoint now);
  /// Frees its seat, or takes it out of the queue. Does nothing for an unknown segment.
  void leave(SegmentId segment, messages::Duration device_time, TimePoint now);

  void pause(SegmentId segment, TimePoint now);
  /// It gets its place back at once. In the queue, its KV cache could hold up those in front.
  void resume(SegmentId segment);
  /// If the first in the queue can only get its cache from paused segments: the longest paused, and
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

  std::optional<Claim> first_in_queue(TimePoint now) const;
  void count_places(const Seat& seat, int change);

  std::map<SegmentId, Seat> seats_;
  FairQueue queue_;
  int free_places_;  // Below 0 while more have resumed than there is room for in one turn.
  std::size_t kv_cache_bytes_;
  std::size_t reserved_bytes_ = 0;
  std::size_t paused_bytes_ = 0;
};

}  // namespace troupe::actors
