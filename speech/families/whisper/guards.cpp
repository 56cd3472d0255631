#include "speech/families/whisper/guards.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/utf8.hpp"
#include "text/unicode.hpp"

namespace troupe::speech {
namespace {

// In seconds.
constexpr double long_piece = 8;
constexpr double shortest_to_halve = 1;

constexpr float plain_language_prob = 0.9F;

bool is_poor(const Evidence& evidence) {
  return is_repetitive(evidence) || evidence.avg_logprob < doubtful_logprob;
}

bool has_no_likely_language(const Impression& sound) {
  return sound.language_prob.value_or(1) < 0.5F;
}

/// Several different words, which the model is sure of.
bool is_fluent(const Evidence& evidence) {
  return evidence.different_words >= 4 && is_sure(evidence);
}

/// For a text that opened in doubt. Doubt alone proves nothing, since a real "zero" has several
/// spellings. But real words fill their sound, and no mark is likely in their place.
bool is_guess(const Evidence& evidence) {
  if (evidence.words < 3 && evidence.spare_seconds >= 1 && !is_repetitive(evidence)) return true;
  return evidence.sound.language_prob.value_or(1) < plain_language_prob &&
         evidence.opening.words_prob < 0.96F &&
         (evidence.different_words < 4 || (is_poor(evidence) && evidence.seconds < long_piece));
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
  // This finds the longest common subsequence. That of unrelated texts is about 0.4 of their
  // length.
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

bool is_bare(std::string_view text) {
  const std::u32string characters = base::code_points(text);
  const auto is_capital_or_mark = [](char32_t c) {
    return text::is_capital(c) || text::is_one_of(c, U".,;:?!");
  };
  return std::ranges::any_of(characters, text::is_small_letter) &&
         std::ranges::none_of(characters, is_capital_or_mark);
}

bool has_plain_language(const Impression& sound) {
  return sound.language_prob >= plain_language_prob;
}

bool knows_no_speech(const Impression& sound) { return sound.no_speech_prob > 1e-7F; }

bool sounds_like_speech(const Impression& sound) {
  return knows_no_speech(sound) && has_plain_language(sound);
}

bool opens_like_speech(const Impression& sound, const Opening& opening) {
  if (!knows_no_speech(sound))
    return sound.language_prob.value_or(1) * opening.first_token_prob >= 0.25F;
  // Either sign alone misleads. The no-speech probability is low for long music and high for a
  // clipped word, and a mark is somewhat likely wherever noise comes before the words.
  return sound.no_speech_prob + 2 * (1 - opening.words_prob) <= 1;
}

bool reads_like_speech(const Evidence& evidence) {
  return knows_no_speech(evidence.sound) ? is_fluent(evidence) : !is_guess(evidence);
}

bool is_sure(const Evidence& evidence) {
  return evidence.different_words > 0 && evidence.avg_logprob > -0.6F && !is_repetitive(evidence);
}

bool may_be_speech(const Impression& sound) {
  if (!sound.language_prob) return sound.no_speech_prob < 0.3F;
  // Noise under speech raises the no-speech probability, but leaves the language likely.
  return *sound.language_prob >= std::max(0.65F, sound.no_speech_prob);
}

bool is_repetitive(const Evidence& evidence) {
  return evidence.looped || evidence.compression_ratio > doubtful_compression;
}

bool is_babble(const Evidence& evidence) {
  return has_no_likely_language(evidence.sound) &&
         (is_repetitive(evidence) || evidence.words > 3 * evidence.different_words ||
          (evidence.has_gap && evidence.different_words < 3));
}

bool outweighs_babble(const Evidence& evidence) {
  return evidence.different_words >= 3 && !evidence.has_gap && !is_babble(evidence);
}

Verdict judge(const Evidence& evidence) {
  const bool poor = is_poor(evidence);
  if (evidence.ran_out_of_tokens && !is_repetitive(evidence) &&
      evidence.seconds >= shortest_to_halve) {
    return Verdict::retry_in_halves;
  }
  // The model may continue its prompt, with full confidence, instead of listening.
  if (evidence.prompted && (poor || evidence.echoes_prompt)) return Verdict::retry_without_prompt;
  const bool is_long = evidence.seconds >= long_piece;
  // A model that has lost its place in the sound only invents more at a higher temperature.
  if (evidence.has_gap && poor && is_long) return Verdict::retry_in_halves;
  if (!poor && !evidence.ran_out_of_tokens) return Verdict::accept;
  if (evidence.thinned) return Verdict::retry_with_full_window;
  return is_long && is_repetitive(evidence) ? Verdict::retry_in_halves : Verdict::retry_hotter;
}

bool is_flawless(const Evidence& evidence) {
  return evidence.different_words > 0 && !evidence.has_gap && judge(evidence) == Verdict::accept;
}

}  // namespace troupe::speech
