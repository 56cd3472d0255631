#pragma once

#include <deque>
#include <map>
#include <set>

#include "troupe/live.hpp"

namespace troupe::speech {

/// Keeps back a turn that may be only a noise, until it is confirmed or gives text. If it ends with
/// neither, the caller never hears of it. Later turns wait behind it, and are numbered without
/// gaps.
class TurnGate {
 public:
  /// Call it before the turn's first event.
  void doubt(std::int64_t turn) { in_doubt_.insert(turn); }
  void confirm(std::int64_t turn) { in_doubt_.erase(turn); }
  void add(LiveEvent event);
  /// The events that the caller may have now.
  std::vector<LiveEvent> take();

 private:
  std::set<std::int64_t> in_doubt_;
  std::deque<LiveEvent> held_;
  std::map<std::int64_t, std::int64_t> numbers_;  // Of the open turns that the caller knows.
  std::int64_t next_number_ = 0;
};

}  // namespace troupe::speech
