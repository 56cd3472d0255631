#include "models/whisper/frames.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace troupe::whisper {
namespace {

constexpr int frames_kept_after_sound = 50;
constexpr int most_runs = 128;

}  // namespace

Frames full_window(int sound, int window) {
  Frames frames{sound, window, std::vector<std::int32_t>(window), std::vector<float>(window)};
  std::iota(frames.positions.begin(), frames.positions.end(), 0);
  return frames;
}

Frames thinned_window(int sound, int window, Thinning thinning) {
  const int kept = sound + frames_kept_after_sound;
  const int padding = window - thinning.whole_end - kept;
  if (padding <= most_runs) return full_window(sound, window);
  Frames frames = full_window(sound, kept);
  const auto add_run = [&](int start, int end) {
    frames.positions.push_back(start + (end - start) / 2);
    frames.key_bias.push_back(std::log(static_cast<float>(end - start)));
  };
  const int runs = std::min(most_runs, padding / thinning.shortest_run);
  for (int run = 0; run < runs; ++run)
    add_run(kept + padding * run / runs, kept + padding * (run + 1) / runs);
  for (int position = kept + padding; position < window; ++position)
    add_run(position, position + 1);
  return frames;
}

}  // namespace troupe::whisper
