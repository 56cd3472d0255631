#include "actors/policy/seating.hpp"

#include <utility>

namespace troupe::actors {
namespace {

/// A long input's later segments leave a twelfth of the cache free, unless they would then never
/// start, so that a short request need not wait for one of them to end.
bool fits(const Claim& claim, std::size_t bytes, std::size_t taken, std::size_t kv_cache_bytes) {
  const bool is_later = claim.segment.index > 0 || claim.continues;
  const std::size_t left_free = is_later && taken > 0 && bytes > 0 ? kv_cache_bytes / 12 : 0;
  return taken + bytes + left_free <= kv_cache_bytes;
}

}  // namespace

bool Seating::is_seated(SegmentId segment) const {
  const auto found = seats_.find(segment);
  return found != seats_.end() && !found->second.waiting;
}

void Seating::wait_for_seat(const Claim& claim, std::size_t bytes, TimePoint now) {
  seats_[claim.segment] = {claim.caller, bytes, claim};
  queue_.enter(claim.caller, now);
  queue_.push(claim);
}

std::optional<Claim> Seating::first_in_queue(TimePoint now) const {
  return queue_.first(now, [this, now](const FairQueue::Held& held, const Claim& claim) {
    if (!queue_.is_shared(now)) return true;
    const std::size_t bytes = seats_.at(claim.segment).bytes;
    return leaves_room_for_others(held.places, 1, free_places_) &&
           (bytes == 0 ||
            leaves_room_for_others(held.bytes, bytes, kv_cache_bytes_ - reserved_bytes_));
  });
}

bool Seating::keeps_a_caller_out(TimePoint now) {
  const auto first = queue_.is_shared(now) ? first_in_queue(now) : std::nullopt;
  return first && queue_.held_by(first->caller).places == 0;
}

void Seating::count_places(const Seat& seat, int change) {
  queue_.held_by(seat.caller).places += change;
  free_places_ -= change;
}

std::vector<Seating::SegmentId> Seating::seat_in_order(TimePoint now) {
  std::vector<SegmentId> seated;
  while (free_places_ > 0) {
    const auto claim = first_in_queue(now);
    if (!claim) break;
    Seat& seat = seats_.at(claim->segment);
    if (!fits(*claim, seat.bytes, reserved_bytes_, kv_cache_bytes_)) break;
    queue_.take(*claim, now);
    seat.waiting.reset();
    count_places(seat, 1);
    queue_.held_by(seat.caller).bytes += seat.bytes;
    reserved_bytes_ += seat.bytes;
    seated.push_back(claim->segment);
  }
  return seated;
}

void Seating::leave(SegmentId segment, messages::Duration device_time, TimePoint now) {
  resume(segment);
  const auto node = seats_.extract(segment);
  if (!node) return;
  const Seat& seat = node.mapped();
  if (seat.waiting) {
    queue_.erase(*seat.waiting);
  } else {
    count_places(seat, -1);
    queue_.held_by(seat.caller).bytes -= seat.bytes;
    reserved_bytes_ -= seat.bytes;
  }
  queue_.note_cost(seat.caller, device_time);
  queue_.leave(seat.caller, now);
}

void Seating::pause(SegmentId segment, TimePoint now) {
  if (!is_seated(segment)) return;
  Seat& seat = seats_.at(segment);
  seat.paused_since = now;
  paused_bytes_ += seat.bytes;
  count_places(seat, -1);
}

void Seating::resume(SegmentId segment) {
  const auto found = seats_.find(segment);
  if (found == seats_.end() || !std::exchange(found->second.paused_since, std::nullopt)) return;
  paused_bytes_ -= found->second.bytes;
  count_places(found->second, 1);
}

auto Seating::paused_in_the_way(TimePoint now) const
    -> std::optional<std::pair<SegmentId, TimePoint>> {
  const auto first = first_in_queue(now);
  if (!first || fits(*first, seats_.at(first->segment).bytes, paused_bytes_, kv_cache_bytes_))
    return std::nullopt;
  std::optional<std::pair<SegmentId, TimePoint>> longest;
  for (const auto& [segment, seat] : seats_) {
    if (seat.bytes == 0 || !seat.paused_since) continue;
    if (!longest || *seat.paused_since < longest->second) longest = {segment, *seat.paused_since};
  }
  return longest;
}

}  // namespace troupe::actors
