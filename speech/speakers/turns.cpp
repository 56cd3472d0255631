#include "speech/speakers/turns.hpp"

#include <algorithm>
#include <cmath>

namespace troupe::speech {
namespace {

constexpr double longest_pause_in_turn = 0.5;

double start_of_frame(std::int64_t frame) {
  constexpr double first_centre = double{SpeakerActivity::first_centre} / speech_sample_rate;
  return std::round((first_centre + (static_cast<double>(frame) - 0.5) * seconds_in_frame) * 1000) /
         1000;
}

std::int64_t end_frame_of(const HeardWindow& window) {
  return window.first_frame + std::ssize(window.frames);
}

/// Adds to each speaker's `votes`, and returns how many speak. A window counts for most in its
/// middle, where the network has heard what comes before and after.
int vote(std::span<const HeardWindow> windows, std::int64_t frame, std::vector<int>& votes) {
  int all = 0;
  int speech = 0;
  int overlap = 0;
  for (const HeardWindow& window : windows) {
    if (window.first_frame > frame) break;
    const auto at = static_cast<int>(frame - window.first_frame);
    const int weight = std::min(at + 1, SpeakerActivity::frames - at);
    all += weight * certain;
    speech += weight * window.frames[at].speech;
    overlap += weight * window.frames[at].overlap;
    for (const LocalVoice& voice : window.voices) {
      if (at >= voice.first_frame && at - voice.first_frame < std::ssize(voice.activity))
        votes[voice.speaker] += weight * voice.activity[at - voice.first_frame];
    }
  }
  return static_cast<int>(2 * speech > all) + static_cast<int>(2 * overlap > all);
}

void add_frame(std::vector<TimeSpan>& turns, std::int64_t frame) {
  const double start = start_of_frame(frame);
  if (turns.empty() || start - turns.back().end > longest_pause_in_turn) turns.push_back({start});
  turns.back().end = start_of_frame(frame + 1);
}

}  // namespace

TurnsBySpeaker find_turns(std::span<const HeardWindow> windows, std::size_t speakers) {
  TurnsBySpeaker turns(speakers);
  std::vector<int> votes(speakers);
  for (std::int64_t frame = 0; !windows.empty() && speakers > 0; ++frame) {
    while (!windows.empty() && end_frame_of(windows.front()) <= frame) windows = windows.subspan(1);
    std::ranges::fill(votes, 0);
    for (int speaking = vote(windows, frame, votes); speaking > 0; --speaking) {
      const auto best = std::ranges::max_element(votes);
      if (std::exchange(*best, 0) > 0) add_frame(turns[best - votes.begin()], frame);
    }
  }
  return turns;
}

}  // namespace troupe::speech
