#pragma once

#include <cstddef>

namespace troupe::lockstep {

inline constexpr int frames_per_token = 4;
/// The rows that the convolutions need for one token: its own eight, and three before.
inline constexpr int mel_rows_per_token = 11;

/// A causal transformer with RMS norms, rotary positions and a gated feed-forward.
struct StackShape {
  int width = 0;
  int feed_forward = 0;
  int layers = 0;
  int heads = 0;
  int key_heads = 0;
  int head_size = 0;
  float epsilon = 0;
  float rope_theta = 0;

  int window = 0;   ///< The most positions that a query attends to, its own included.
  int kept = 0;     ///< How many of the first positions never leave the window.
  int dropped = 0;  ///< How many leave a full window together. With 0 it slides one at a time.

  int key_width() const { return key_heads * head_size; }
  std::size_t parameters() const {
    return std::size_t{1} * layers * width *
           (2 * (heads + key_heads) * head_size + 3 * feed_forward);
  }
};

enum class Family { audio8, voxtral };

struct Shape {
  Family family = Family::voxtral;
  int mel_bins = 0;
  StackShape encoder;
  StackShape decoder;
  int vocabulary = 0;
  int projector_inputs = 0;  ///< In the files. Those beyond a token's frames would only see zeros.
  int delay_tokens = 0;

  std::size_t parameters() const {
    return encoder.parameters() + decoder.parameters() +
           std::size_t{1} * decoder.width *
               (vocabulary + decoder.width + frames_per_token * encoder.width);
  }
};

}  // namespace troupe::lockstep
