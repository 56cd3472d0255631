#pragma once

#include <optional>
#include <string_view>

namespace troupe {

/// When a model that samples tokens stops, and its word for why. Steps count from 0.
struct StopRule {
  std::optional<int> early_stop_num;  ///< Stop once there are more tokens than this.
  int max_steps = 1500;
  int masked_steps = 0;  ///< The first steps, in which the model must not offer the end token.

  bool masks_end_token(int step) const { return step < masked_steps; }

  /// Empty if the sequence goes on after `step`.
  std::string_view finish_reason(int step, bool end_sampled, bool end_likeliest) const {
    if (early_stop_num && step + 1 > *early_stop_num) return "early_stop";
    if (step + 1 >= max_steps) return "max_step";
    if (end_sampled) return "eos_sample";
    return end_likeliest ? "eos_argmax" : "";
  }
};

}  // namespace troupe
