#include "models/whisper/frames.hpp"

#include <cmath>
#include <numeric>

namespace troupe::whisper {
namespace {

constexpr int frames_kept_after_sound = 50;
constexpr int padding_runs = 128;

}  // namespace

Frames full_window(int sound, int window) {
  Frames frames{sound, window, std::vector<std::int32_t>(window), std::vector<float>(window)};
  std::iota(frames.positions.begin(), frames.positions.end(), 0);
  return frames;
}

Frames thinned_window(int sound, int window) {
  const int kept = sound + frames_kept_after_sound;
  const int padding = window - kept;
  if (padding <= padding_runs) return full_window(sound, window);
  Frames frames = full_window(sound, kept);
  for (int run = 0; run < padding_runs; ++run) {
    const int start = kept + padding * run / padding_runs;
    const int length = kept + padding * (run + 1) / padding_runs - start;
    frames.positions.push_back(start + length / 2);
    frames.key_bias.push_back(std::log(static_cast<float>(length)));
  }
  return frames;
}

}  // namespace troupe::whisper
