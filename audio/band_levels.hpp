#pragma once

#include <array>
#include <span>
#include <vector>

#include "audio/loudness.hpp"

namespace troupe::audio {

inline constexpr int band_frame_samples = samples_in(0.01);

/// In dB, in five bands that tell voicing, the first three formants and hiss apart.
using BandLevels = std::array<float, 5>;

/// The levels around the middle of each whole frame.
std::vector<BandLevels> band_levels(std::span<const float> samples);

}  // namespace troupe::audio
