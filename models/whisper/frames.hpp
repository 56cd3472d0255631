#pragma once

#include <cstdint>
#include <vector>

namespace troupe::whisper {

/// The frames of the window that the encoder runs on.
struct Frames {
  int sound = 0;     ///< How many hold the piece's sound.
  int unbroken = 0;  ///< How many come before the first gap. Any later ones are pure padding.
  std::vector<std::int32_t> positions;
  std::vector<float> key_bias;

  int size() const { return static_cast<int>(positions.size()); }
  bool thinned() const { return unbroken < size(); }
};

Frames full_window(int sound, int window);

struct Thinning {
  int whole_end = 0;  ///< So many of the window's last frames are all kept.
  int shortest_run = 1;
};

/// Cutting the padding off makes the decoder loop; thinning it does not. After the sound and one
/// more second, the padding is divided into at most 128 runs, and only the middle frame of each is
/// kept. As a key it gets a bias of ln(run length), and so weighs what its whole run would have.
Frames thinned_window(int sound, int window, Thinning thinning = {});

}  // namespace troupe::whisper
