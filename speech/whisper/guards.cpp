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
    if (std::equal(tail.begin() + std::ssize(tail.first(period)), tail.end(), tail.begin()))
      return true;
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
  // Noise under speech raises the no-speech probability, but leaves the language plain.
  return *evidence.language_prob >= std::max(sure_language, evidence.no_speech_prob);
}

Verdict judge(const Evidence& evidence) {
  const bool repetitive = is_repetitive(evidence);
  const bool poor = repetitive || evidence.avg_logprob < doubtful_logprob;
  const bool is_long = evidence.seconds >= long_piece;

  // The no-speech probability alone misses long music and condemns clipped words. But in music
  // and noise the model can name no language either.
  const bool wordless = evidence.words_prob < likely_words;
  if (evidence.language_prob ? *evidence.language_prob < sure_language : poor || wordless) {
    if (wordless || evidence.no_speech_prob > likely_no_speech) return Verdict::no_speech;
    if (is_long && (poor || evidence.has_gap)) return Verdict::retry_in_halves;
    if (poor && evidence.has_gap) return Verdict::no_speech;
  }
  if (evidence.ran_out_of_tokens && !repetitive && evidence.seconds >= shortest_to_halve) {
    return Verdict::retry_in_halves;
  }
  if (!poor && !evidence.ran_out_of_tokens) {
    if (evidence.has_gap) return Verdict::accept_if_gaps_hold_no_speech;
    return evidence.has_words ? Verdict::accept : Verdict::no_speech;
  }
  // A model that has lost its place in the sound invents more when it is hotter.
  if (is_long && evidence.has_gap) return Verdict::retry_in_halves;
  if (evidence.thinned) return Verdict::retry_with_full_window;
  return is_long && repetitive ? Verdict::retry_in_halves : Verdict::retry_hotter;
}

}  // namespace troupe::speech
