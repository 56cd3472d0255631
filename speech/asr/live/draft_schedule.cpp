#include "speech/asr/live/draft_schedule.hpp"

#include <algorithm>
#include <utility>

namespace troupe::speech {
namespace {

using audio::samples_in;

/// Less of a voice than this seldom holds a word and the start of the next.
constexpr std::int64_t least_voice = samples_in(0.5);
/// Until a turn has text, and for at most this long, drafts are short and so may come often.
constexpr std::int64_t longest_opening = samples_in(2.5);

/// From the start of one draft to that of the next: at least `interval`, and `rest` times as long
/// as the first took. So drafts grow rare as the device grows busy.
struct Pace {
  std::int64_t interval;
  std::int64_t rest;
};
constexpr Pace opening_pace{samples_in(0.1), 2};
constexpr Pace later_pace{samples_in(0.6), 8};

}  // namespace

bool DraftSchedule::is_due(std::int64_t piece_start, std::int64_t now, LatestVoice voice) {
  if (voice.end <= piece_start) return false;
  if (std::exchange(piece_start_, piece_start) != piece_start) {
    onset_ = std::max(piece_start, voice.onset);
    next_at_ = onset_ + least_voice;
  }
  // A word may need two drafts to agree on it, so two more are made after the voice stops.
  return now >= next_at_ && voice.end > starts_[0];
}

void DraftSchedule::note_start(std::int64_t now) { starts_ = {starts_[1], now}; }

void DraftSchedule::note_result(std::int64_t now, bool has_text) {
  const Pace pace = has_text || now - onset_ > longest_opening ? later_pace : opening_pace;
  next_at_ = starts_[1] + std::max(pace.interval, pace.rest * (now - starts_[1]));
}

}  // namespace troupe::speech
