#include "speech/families/whisper/reading.hpp"

#include <algorithm>
#include <set>

namespace troupe::speech {

Reading read_attempt(const Attempt& attempt, const std::vector<int>& first_frames,
                     const text::Tokenizer& tokenizer, const audio::Piece& piece,
                     const Quiet& quiet, const Impression& sound) {
  auto words = group_words(attempt.timed_tokens(first_frames), tokenizer.table());
  auto gaps = open_gaps(words, quiet.lulls, static_cast<int>(piece.samples.size()));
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
  const Evidence evidence{.sound = sound,
                          .seconds = seconds,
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

}  // namespace troupe::speech
