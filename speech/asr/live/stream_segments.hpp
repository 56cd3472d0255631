#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "troupe/transcription.hpp"

// What goes between a live request and a model that takes streams. A turn is one stream for the
// model, and each segment carries its next sound; the model keeps the stream's caches between them.
namespace troupe::speech {

struct StreamTask {
  std::uint64_t stream = 0;  ///< Random.
  std::int64_t start = 0;    ///< How many samples came before these. 0 opens the stream.
  std::vector<float> samples;
  /// With `start` 0: the tokens that its first windows gave in an earlier stream, which this one
  /// carries on. They are fed in place of the model's own, and not given again.
  std::vector<std::int32_t> known_tokens;
  bool is_last = false;
  TranscriptionOptions options;
  std::string caller;
};

struct StreamText {
  bool is_missing = false;           ///< The replica does not have the stream up to that start.
  std::vector<std::int32_t> tokens;  ///< One for each new window.
  std::string text;
  /// The model keeps the stream for as long as this lives. It does not leave the model's process.
  std::shared_ptr<void> ticket;
};

}  // namespace troupe::speech
