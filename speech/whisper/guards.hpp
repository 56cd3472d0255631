#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// How a decode is judged, as plain functions of plain values.
namespace troupe::speech {

/// Whether the last tokens repeat one run more often than speech would.
bool is_looping(std::span<const std::int32_t> tokens);

/// Whether nearly all of a text's tokens are in the prompt.
bool echoes(std::span<const std::int32_t> text, std::span<const std::int32_t> prompt);

/// Whether two texts have most of their bytes in common, in order, as two spellings have.
bool are_alike(std::string_view left, std::string_view right);

/// How many times smaller zlib makes the text. Repetition makes it high.
float compression_ratio(std::string_view text);

/// What is known of one attempt at a piece.
struct Evidence {
  double seconds = 0;
  bool thinned = false;
  bool prompted = false;
  float no_speech_prob = 0;
  /// How likely the model thought it that the text starts with words, and not with a mark such as
  /// "[" or "♪", which it may not write.
  float words_prob = 1;
  std::optional<float> language_prob;  ///< Of the likeliest language, if the model knows several.
  float avg_logprob = 0;
  float compression_ratio = 0;
  bool has_words = false;
  bool echoes_prompt = false;
  bool looped = false;
  bool ran_out_of_tokens = false;
  bool has_gap = false;  ///< Seconds of sound with no word in them.
};

bool is_repetitive(const Evidence& evidence);

/// From the probe alone: whether a gap is speech that the model skipped.
bool sounds_like_speech(const Evidence& evidence);

/// Whether to give no text, when the attempts at every temperature were poor.
bool is_invented_if_all_are_poor(const Evidence& evidence);

enum class Verdict {
  accept,
  accept_if_gaps_hold_no_speech,
  no_speech,
  retry_without_prompt,
  retry_with_full_window,
  retry_in_halves,
  retry_hotter,
};

Verdict judge(const Evidence& evidence);

}  // namespace troupe::speech
