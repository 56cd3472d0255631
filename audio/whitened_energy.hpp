#pragma once

#include <span>
#include <vector>

namespace troupe::audio {

/// For each `frame_samples` of `samples`, the energy in the band of speech once every frequency is
/// scaled to the same mean. A tone or a buzz then counts for little, and speech under it shows.
std::vector<double> whitened_energy(std::span<const float> samples, int frame_samples);

}  // namespace troupe::audio
