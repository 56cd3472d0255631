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

constexpr float sure_language = 0.65F;
constexpr float likely_words = 0.5F;

// In seconds.
constexpr double long_piece = 8;
constexpr double shortest_to_halve = 1;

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

bool sounds_like_speech(const Evidence& evidence) {
  if (!evidence.language_prob) return evidence.no_speech_prob < likely_no_speech / 2;
  return *evidence.language_prob >= sure_language && evidence.no_speech_prob <= likely_no_speech;
}

Verdict judge(const Evidence& evidence) {
  const bool repetitive = is_repetitive(evidence);
  const bool poor = repetitive || evidence.avg_logprob < doubtful_logprob;
  const bool has_gap = evidence.has_gap;
  const bool is_long = evidence.seconds >= long_piece;

  // The no-speech probability alone misses long music and condemns clipped words. But in music
  // and noise the model can name no language either.
  const bool no_language = evidence.language_prob ? *evidence.language_prob < sure_language
                                                  : poor || evidence.words_prob < likely_words;
  if (no_language) {
    if (evidence.no_speech_prob > likely_no_speech || evidence.words_prob < likely_words) {
      return Verdict::no_speech;
    }
    if (is_long && (poor || has_gap)) return Verdict::retry_in_halves;
    if (poor && has_gap) return Verdict::no_speech;
  }
  if (evidence.ran_out_of_tokens && !repetitive && evidence.seconds >= shortest_to_halve) {
    return Verdict::retry_in_halves;
  }
  if (!poor && !evidence.ran_out_of_tokens) {
    if (has_gap) return Verdict::accept_if_gaps_hold_no_speech;
    return evidence.has_words ? Verdict::accept : Verdict::no_speech;
  }
  if (evidence.thinned) return Verdict::retry_with_full_window;
  return repetitive && is_long ? Verdict::retry_in_halves : Verdict::retry_hotter;
}

}  // namespace troupe::speech
