#include "speech/whisper/guards.hpp"

#include <zlib.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace troupe::speech {
namespace {

// These three are the thresholds of the Whisper paper.
constexpr float doubtful_logprob = -1;
constexpr float doubtful_compression = 2.4F;
constexpr float likely_no_speech = 0.6F;

constexpr float sure_language = 0.65F;
constexpr float plain_language = 0.9F;
constexpr float possible_no_speech = 0.4F;
constexpr float likely_words = 0.5F;

// In seconds.
constexpr double long_piece = 8;
constexpr double shortest_to_halve = 1;

bool is_poor(const Evidence& evidence) {
  return is_repetitive(evidence) || evidence.avg_logprob < doubtful_logprob;
}

// The no-speech probability alone misses long music and condemns clipped words. But in music and
// noise the model can name no language either.
std::optional<Verdict> doubt_of_speech(const Evidence& evidence) {
  const bool poor = is_poor(evidence);
  const bool wordless = evidence.words_prob < likely_words;
  const bool other_signs = (poor && !evidence.prompted) || wordless;
  const bool doubted = evidence.language_prob ? *evidence.language_prob <
                                                    (other_signs ? plain_language : sure_language)
                                              : poor || wordless;
  if (!doubted) return std::nullopt;
  if (wordless || evidence.no_speech_prob > likely_no_speech) return Verdict::no_speech;
  if (evidence.seconds >= long_piece && (poor || evidence.has_gap)) return Verdict::retry_in_halves;
  if (poor && evidence.has_gap && !evidence.prompted) return Verdict::no_speech;
  return std::nullopt;
}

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

bool echoes(std::span<const std::int32_t> text, std::span<const std::int32_t> prompt) {
  const auto shared = std::ranges::count_if(
      text, [&](std::int32_t token) { return std::ranges::find(prompt, token) != prompt.end(); });
  return !prompt.empty() && 4 * shared >= 3 * std::ssize(text);
}

bool are_alike(std::string_view left, std::string_view right) {
  // The longest common subsequence; unrelated texts have about four tenths.
  std::vector<std::size_t> longest(right.size() + 1);
  for (const char byte : left) {
    std::size_t diagonal = 0;
    for (std::size_t i = 0; i < right.size(); ++i) {
      const std::size_t next =
          byte == right[i] ? diagonal + 1 : std::max(longest[i], longest[i + 1]);
      diagonal = std::exchange(longest[i + 1], next);
    }
  }
  return 10 * longest.back() > 3 * (left.size() + right.size());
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

bool is_invented_if_all_are_poor(const Evidence& evidence) {
  return evidence.no_speech_prob > possible_no_speech && evidence.language_prob < plain_language;
}

Verdict judge(const Evidence& evidence) {
  if (const auto verdict = doubt_of_speech(evidence)) return *verdict;
  const bool is_long = evidence.seconds >= long_piece;
  if (evidence.ran_out_of_tokens && !is_repetitive(evidence) &&
      evidence.seconds >= shortest_to_halve) {
    return Verdict::retry_in_halves;
  }
  // The model may continue its prompt, with full confidence, instead of listening.
  if (evidence.prompted && (is_poor(evidence) || evidence.echoes_prompt)) {
    return Verdict::retry_without_prompt;
  }
  if (!is_poor(evidence) && !evidence.ran_out_of_tokens) {
    if (evidence.has_gap) return Verdict::accept_if_gaps_hold_no_speech;
    return evidence.has_words ? Verdict::accept : Verdict::no_speech;
  }
  // A model that has lost its place in the sound invents more when it is hotter.
  if (is_long && evidence.has_gap) return Verdict::retry_in_halves;
  if (evidence.thinned) return Verdict::retry_with_full_window;
  return is_long && is_repetitive(evidence) ? Verdict::retry_in_halves : Verdict::retry_hotter;
}

}  // namespace troupe::speech
