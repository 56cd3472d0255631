#pragma once

#include <array>

#include "speech/asr/live/listener.hpp"

namespace troupe::speech {

/// Decides when the open piece of a turn is worth hearing as a draft. Times are counts of samples:
/// a live stream keeps pace with the clock, and one that comes faster needs few drafts.
class DraftSchedule {
 public:
  /// Takes the state of the open piece, which has grown to `now`.
  bool is_due(std::int64_t piece_start, std::int64_t now, LatestVoice voice);
  void note_start(std::int64_t now);
  /// `has_text` is whether the turn has given any by now.
  void note_result(std::int64_t now, bool has_text);

 private:
  std::int64_t piece_start_ = -1;
  std::int64_t onset_ = 0;                // Of the first voice in that piece.
  std::array<std::int64_t, 2> starts_{};  // Of the last two drafts.
  std::int64_t next_at_ = 0;
};

}  // namespace troupe::speech
