#include "speech/whisper/guards.hpp"

#include <zlib.h>

#include <algorithm>
#include <vector>

namespace troupe::speech {
namespace {

// These three are the thresholds of the Whisper paper.
constexpr float doubtful_logprob = -1;
constexpr float doubtful_compression = 2.4F;
constexpr float likely_no_speech = 0.6F;

constexpr double shortest_to_halve = 4;  // Seconds.

}  // namespace

bool is_looping(std::span<const std::int32_t> tokens) {
  constexpr std::size_t least_repeats = 4;
  constexpr std::size_t least_tokens = 32;
  for (std::size_t period = 1;; ++period) {
    const std::size_t length = std::max(period * least_repeats, least_tokens);
    if (length > tokens.size()) return false;
    const auto tail = tokens.last(length);
    if (std::equal(tail.begin() + std::ssize(tail.first(period)), tail.end(), tail.begin())) return true;
  }
}

float compression_ratio(std::string_view text) {
  std::vector<Bytef> packed(compressBound(text.size()));
  uLongf size = packed.size();
  if (compress(packed.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size()) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  return static_cast<float>(text.size()) / static_cast<float>(size);
}

bool is_repetitive(const Evidence& evidence) {
  return evidence.looped || evidence.compression_ratio > doubtful_compression;
}

Verdict judge(const Evidence& evidence) {
  const bool unsure = evidence.avg_logprob < doubtful_logprob;
  const bool repetitive = is_repetitive(evidence);
  if (evidence.no_speech_prob > likely_no_speech && (unsure || repetitive)) return Verdict::no_speech;
  const bool may_halve = evidence.seconds >= shortest_to_halve;
  if (evidence.ran_out_of_tokens && !repetitive && may_halve) return Verdict::retry_in_halves;
  if (!unsure && !repetitive && !evidence.ran_out_of_tokens) return Verdict::accept;
  if (evidence.thinned) return Verdict::retry_with_full_window;
  if (repetitive && evidence.seconds >= 2 * shortest_to_halve) return Verdict::retry_in_halves;
  return Verdict::retry_hotter;
}

}  // namespace troupe::speech
