#include "speech/families/whisper/reading.hpp"

#include <algorithm>
#include <set>

namespace troupe::speech {

Reading read_attempt(const Attempt& attempt, const std::vector<int>& first_frames,
                     const text::Tokenizer& tokenizer, const audio::Piece& piece,
                     const Quiet& quiet, const Impression& sound) {
  auto words = group_words(attempt.timed_tokens(first_frames), tokenizer.table());
  const auto length = static_cast<int>(piece.samples.size());
  auto gaps = open_gaps(words, quiet.lulls, length);
  trim_pauses(words, quiet.pauses);

  const double start = audio::seconds_of(piece.start);
  const double seconds = audio::seconds_of(std::ssize(piece.samples));
  std::set<std::string> different_words;
  for (DecodedWord& decoded : words) {
    decoded.word.start += start;
    decoded.word.end += start;
    decoded.language = attempt.settings().language;
    different_words.insert(bare_word(decoded.word.text));
  }
  different_words.erase("");
  PieceText text{.start = start,
                 .end = start + seconds,
                 .overlaps_next = piece.overlaps_next,
                 .language = attempt.settings().language,
                 .words = std::move(words),
                 .temperature = attempt.settings().temperature,
                 .avg_logprob = attempt.avg_logprob(),
                 .no_speech_prob = sound.no_speech_prob};
  text.compression_ratio = compression_ratio(text.joined());
  const auto is_wide = [](const Gap& gap) { return gap.stretch.length() >= audio::samples_in(2); };
  double spare_seconds = audio::seconds_of(sound_in({0, length}, quiet.silences));
  for (const DecodedWord& decoded : text.words) spare_seconds -= usual_length(decoded.word);
  const Evidence evidence{.sound = sound,
                          .opening = attempt.opening(),
                          .seconds = seconds,
                          .spare_seconds = spare_seconds,
                          .prompted = attempt.is_prompted(),
                          .avg_logprob = text.avg_logprob,
                          .compression_ratio = text.compression_ratio,
                          .words = static_cast<int>(text.words.size()),
                          .different_words = static_cast<int>(different_words.size()),
                          .echoes_prompt = attempt.echoes_prompt(),
                          .looped = attempt.looped(),
                          .ran_out_of_tokens = attempt.ran_out_of_tokens(),
                          .has_gap = std::ranges::any_of(gaps, is_wide)};
  return {std::move(text), evidence, std::move(gaps)};
}

bool is_same_but_punctuated(const Reading& reading, const Reading& bare) {
  const auto& words = reading.text.words;
  const auto& bare_words = bare.text.words;
  const std::string letters = bare_word(reading.text.joined());
  const std::string bare_letters = bare_word(bare.text.joined());
  // It may write numbers in figures and spell a name otherwise, but not leave words out.
  constexpr int letters_for_digit = 10;
  constexpr int spelling_slack = 3;
  const auto digits = std::ranges::count_if(letters, [](char c) { return c >= '0' && c <= '9'; });
  const auto spelt_out = std::ssize(letters) + letters_for_digit * digits;
  // Where the sound starts or ends in mid-sentence, the model invents words to complete that.
  return std::ranges::any_of(words, ends_with_mark, &DecodedWord::word) &&
         are_same(words.front(), bare_words.front()) && are_same(words.back(), bare_words.back()) &&
         are_alike(letters, bare_letters) &&
         spelt_out >= std::ssize(bare_letters) - spelling_slack &&
         judge(reading.evidence) == Verdict::accept &&
         (bare.evidence.has_gap || !reading.evidence.has_gap);
}

}  // namespace troupe::speech
