#pragma once

#include "speech/asr/parts.hpp"
#include "speech/families/whisper/detours.hpp"
#include "speech/families/whisper/language_scan.hpp"
#include "speech/families/whisper/reading.hpp"
#include "troupe/staged_model.hpp"

namespace troupe::speech {

/// One piece's way to its text: its attempts, and its parts if it has to be split. It says what to
/// feed the network and hears what came out; the model does the running, for many at once.
class WhisperSequence final : public Sequence {
 public:
  /// Throws an `Error` if the model cannot do what the task asks.
  WhisperSequence(const WhisperAssets& assets, PieceTask task);

  Progress preprocess() override;
  std::size_t cache_bytes() const override;

  /// Takes its pages from `pool` at the first call.
  whisper::Encoding& encoding(compute::PagePool& pool);
  whisper::Feed feed(TokenRun run) const;

  /// The start token. If the attempt's prefix is likely to follow it, that too, which saves a pass.
  whisper::Feed probe();
  /// Hears what follows the start token alone, which tells the language and whether there is
  /// speech at all. If it answers `Need::decode`, an attempt has begun.
  Progress hear_probe(const compute::Choice& choice, const LanguageOdds& odds);
  /// What the probe has not cached of that attempt's prefix.
  TokenRun uncached_prefix() const;
  const Attempt& attempt() const { return attempt_; }
  /// What the next step feeds: the attempt's last token, or a detour to a keyword.
  TokenRun step_run() const;
  bool wants_logits() const { return detours_.has_value(); }
  /// `logits` may be empty, unless they are wanted.
  Progress hear_step(const compute::Choice& choice, std::span<const float> logits);
  /// Only keeps the map. Finding the words' times and judging the text would hold up the device.
  Progress hear_alignment(whisper::AttentionMap map);
  Progress postprocess() override;

 private:
  /// What is being found out about a part, in this order. Clear speech skips most of them.
  enum class Question {
    first_impression,
    is_it_speech,
    does_its_language_change,
    which_language,
    which_text,
  };

  /// What is known of the part under way.
  struct Findings {
    Question question = Question::first_impression;
    Impression sound;
    std::string likeliest_language;            // By the model, whichever the caller asked for.
    std::vector<LanguageCandidate> languages;  // To try, or at last only the one that won.
    std::size_t languages_tried = 0;
    bool language_is_in_doubt = false;
    std::string main_language;  // Empty unless there may be another too.
    bool babbled = false;
    bool prompt_dropped = false;
    int hotter_attempts = 0;
    std::optional<Reading> best;
    // A text that repeats the prompt. It is kept if decoding with no prompt agrees.
    std::optional<Reading> echo;
    // A text with no capital or punctuation, while it is decoded again from a capital.
    std::optional<Reading> bare;
  };

  const audio::Piece& piece() const { return parts_.piece(); }
  bool is_short_gap() const { return !parts_.gap().value_or(Gap{.is_long = true}).is_long; }
  double seconds() const { return audio::seconds_of(std::ssize(piece().samples)); }
  bool is_prompted() const;
  Attempt::Settings next_settings() const;

  void choose_languages(const LanguageOdds& odds);
  /// Goes on to the next question, now that the piece is known to be speech.
  void accept_as_speech();
  Progress hear_excerpt(LanguageScan& scan, const LanguageOdds& odds, float no_speech_prob);
  Progress take_detour(Detours& detours);
  bool wants_punctuation(const Reading& reading) const;
  Progress compare_languages(Reading reading);
  Progress follow_verdict(Reading reading);
  Progress retry_hotter(Reading reading);
  const Reading& keep_if_best(Reading reading);
  Reading take_best();
  void add_neighbour(const std::string& language);

  Progress halve_piece();
  Progress split_piece(std::vector<audio::Piece> parts);
  Progress deliver_speech(Reading reading);
  Progress deliver_nothing(bool warns = false);
  Progress deliver(PieceText text, std::span<const Gap> gaps = {});
  Progress encode_afresh(bool thin);

  const WhisperAssets& assets_;
  TranscriptionOptions options_;
  KeywordTree keywords_;
  bool is_draft_;
  std::vector<std::string> neighbours_;
  std::vector<std::string> languages_to_skip_;
  std::vector<std::int32_t> prompt_;
  Parts parts_;
  bool changes_language_ = false;
  std::string_view finish_reason_;  // Of the last part that was no gap.

  bool thin_;
  Quiet quiet_;
  int position_limit_ = 0;
  whisper::Encoding encoding_;
  compute::Pages text_pages_;

  Findings found_;
  std::optional<LanguageScan> scan_;
  std::vector<std::int32_t> probe_;
  Attempt attempt_;
  std::optional<Detours> detours_;  // Until the attempt has its keywords.
  whisper::AttentionMap map_;
};

}  // namespace troupe::speech
