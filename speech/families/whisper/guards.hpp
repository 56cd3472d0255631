#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// How a decode is judged, as plain functions of plain values.
namespace troupe::speech {

// The thresholds of the Whisper paper for a poor text.
inline constexpr float doubtful_logprob = -1;
inline constexpr float doubtful_compression = 2.4F;

/// Whether the last tokens repeat one run more often than speech would.
bool is_looping(std::span<const std::int32_t> tokens);

/// Whether nearly all of a text's tokens are in the prompt.
bool echoes(std::span<const std::int32_t> text, std::span<const std::int32_t> prompt);

/// Whether two texts have most of their bytes in common, in order, as two spellings of the same
/// speech would.
bool are_alike(std::string_view left, std::string_view right);

/// Whether a text has small letters, but no capital and none of the marks that part clauses.
bool is_bare(std::string_view text);

/// What the model makes of some sound before it writes anything.
struct Impression {
  float no_speech_prob = 0;
  std::optional<float> language_prob;  ///< Of the likeliest language, if the model knows several.
};

/// How the model begins a text.
struct Opening {
  /// That it starts with words, and not with a mark such as "[" or "♪", which it may not write.
  float words_prob = 1;
  float first_token_prob = 1;
};

/// What is known of one attempt at a piece.
struct Evidence {
  Impression sound;
  Opening opening;
  double seconds = 0;
  double spare_seconds = 0;  ///< Of sound, beyond what its words take at an easy pace.
  bool thinned = false;
  bool prompted = false;
  float avg_logprob = 0;
  float compression_ratio = 0;
  int words = 0;
  int different_words = 0;
  bool echoes_prompt = false;
  bool looped = false;
  bool ran_out_of_tokens = false;
  bool has_gap = false;  ///< Seconds of sound with no word in them.
};

bool has_plain_language(const Impression& sound);
/// Turbo, like any model that was tuned on speech alone, gives the no-speech token about 1e-10
/// whatever it hears. It hears English in music, and writes "Thank you." for it. The others give
/// that token far more even in the clearest speech.
bool knows_no_speech(const Impression& sound);

// Any one of these three shows that a piece is speech. Each needs more decoding than the last.

bool sounds_like_speech(const Impression& sound);
bool opens_like_speech(const Impression& sound, const Opening& opening);
bool reads_like_speech(const Evidence& evidence);

/// Whether a short gap is worth decoding.
bool may_be_speech(const Impression& sound);

bool is_repetitive(const Evidence& evidence);

/// Whether it has words that the model is sure of.
bool is_sure(const Evidence& evidence);

/// The same few words over and over, or a word or two for seconds of sound, in no language that the
/// model can name. That is how it writes a bark or a beat.
bool is_babble(const Evidence& evidence);
/// Whether a later text is believed, when the first was babble.
bool outweighs_babble(const Evidence& evidence);

enum class Verdict {
  accept,  ///< If its gaps hold no speech.
  retry_without_prompt,
  retry_with_full_window,
  retry_in_halves,
  retry_hotter,
};

/// Judges an attempt at a piece that is known to be speech. No verdict leaves the piece without
/// text.
Verdict judge(const Evidence& evidence);

/// Whether it has words, needs no retry and has no gap.
bool is_flawless(const Evidence& evidence);

}  // namespace troupe::speech
