#pragma once

#include "compute/backend.hpp"

// The speaker networks at their real sizes, with random weights and input. Each function gives the
// largest difference from the reference backend's results, as a share of their range.
namespace troupe::bench {

inline constexpr float float16_error_in_speaker_networks = 1e-2F;

float error_in_segmentation(compute::Backend& backend);
float error_in_embeddings(compute::Backend& backend);

}  // namespace troupe::bench
