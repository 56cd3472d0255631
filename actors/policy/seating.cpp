#include "actors/policy/seating.hpp"

#include <utility>

namespace troupe::actors {
namespace {

/// A long input's later segments leave a twelfth of the cache free, unless they would then never
/// start, so that a short request need not wait for one of them to end.
bool fits(const Claim& claim, std::size_t bytes, std::size_t taken, std::size_t cache_bytes) {
  const bool is_later = claim.segment.index > 0 || claim.continues;
  const std::size_t left_free = is_later && taken > 0 && bytes > 0 ? cache_bytes / 12 : 0;
  return taken + bytes + left_free <= cache_bytes;
}

}  // namespace

bool Seating::is_seated(SegmentId segment) const {
  const auto found = seats_.find(segment);
  return found != seats_.end() && !found->second.waiting;
}

void Seating::wait_for_seat(const Claim& claim, std::size_t bytes) {
  seats_[claim.segment] = {bytes, claim};
  line_.push(claim);
}

std::vector<Seating::SegmentId> Seating::seat_in_order(TimePoint now) {
  std::vector<SegmentId> seated;
  for (; !line_.empty() && free_places_ > 0; --free_places_) {
    const Claim claim = line_.first(now);
    Seat& seat = seats_.at(claim.segment);
    if (!fits(claim, seat.bytes, reserved_bytes_, cache_bytes_)) break;
    line_.erase(claim);
    seat.waiting.reset();
    reserved_bytes_ += seat.bytes;
    seated.push_back(claim.segment);
  }
  return seated;
}

void Seating::leave(SegmentId segment) {
  resume(segment);
  const auto node = seats_.extract(segment);
  if (!node) return;
  const Seat& seat = node.mapped();
  if (seat.waiting) return line_.erase(*seat.waiting);
  reserved_bytes_ -= seat.bytes;
  ++free_places_;
}

void Seating::pause(SegmentId segment, TimePoint now) {
  if (!is_seated(segment)) return;
  Seat& seat = seats_.at(segment);
  seat.paused_since = now;
  paused_bytes_ += seat.bytes;
  ++free_places_;
}

void Seating::resume(SegmentId segment) {
  const auto found = seats_.find(segment);
  if (found == seats_.end() || !std::exchange(found->second.paused_since, std::nullopt)) return;
  paused_bytes_ -= found->second.bytes;
  --free_places_;
}

auto Seating::paused_in_the_way(TimePoint now) const
    -> std::optional<std::pair<SegmentId, TimePoint>> {
  if (line_.empty()) return std::nullopt;
  const Claim first = line_.first(now);
  if (fits(first, seats_.at(first.segment).bytes, paused_bytes_, cache_bytes_)) return std::nullopt;
  std::optional<std::pair<SegmentId, TimePoint>> longest;
  for (const auto& [segment, seat] : seats_) {
    if (seat.bytes == 0 || !seat.paused_since) continue;
    if (!longest || *seat.paused_since < longest->second) longest = {segment, *seat.paused_since};
  }
  return longest;
}

}  // namespace troupe::actors
