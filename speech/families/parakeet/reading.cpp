#include "speech/families/parakeet/reading.hpp"

namespace troupe::speech {

std::vector<DecodedWord> words_of(std::span<const parakeet::Emission> emissions,
                                  const std::shared_ptr<const text::TokenTable>& tokens,
                                  const audio::Condensed& heard, int frame_samples) {
  std::vector<TimedToken> timed;
  for (const auto& [id, logprob, frame, frames] : emissions) {
    const int start = heard.original_of(frame * frame_samples);
    // A token may last into a silence, but not across the part of it that was cut out.
    const int length = std::max(frames, 1) * frame_samples;
    const int end = std::min(start + length, heard.original_of(frame * frame_samples + length));
    TimedToken token{id, logprob, audio::seconds_of(start), audio::seconds_of(end)};
    // A full stop may come long after its word, once the model hears that nothing follows.
    const std::string_view spelling = tokens->text(id);
    if (!timed.empty() && !spelling.starts_with(' ') && bare_word(spelling).empty())
      token.start = token.end = timed.back().end;
    timed.push_back(token);
  }
  std::vector<DecodedWord> words = group_words(timed, tokens);
  for (DecodedWord& decoded : words) {
    // A token that is only a space may stand before one that starts with a space.
    while (decoded.word.text.starts_with("  ")) decoded.word.text.erase(0, 1);
  }
  std::erase_if(words,
                [](const DecodedWord& decoded) { return bare_word(decoded.word.text).empty(); });
  return words;
}

void drop_guessed_ending(std::vector<DecodedWord>& words, const audio::Condensed& heard) {
  constexpr double last_seconds = 0.4;
  constexpr float spoken_probability = 0.8F;
  if (words.size() < 2) return;
  const Word& last = words.back().word;
  const double end = audio::seconds_of(heard.original_of(heard.length()));
  if (last.start > end - last_seconds && last.probability < spoken_probability &&
      !ends_with_mark(last))
    words.pop_back();
}

float mean_logprob(std::span<const parakeet::Emission> emissions) {
  float sum = 0;
  for (const parakeet::Emission& emission : emissions) sum += emission.logprob;
  return emissions.empty() ? 0 : sum / static_cast<float>(emissions.size());
}

}  // namespace troupe::speech
