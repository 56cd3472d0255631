#include "speech/asr/auto/doubts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "text/written_language.hpp"

namespace troupe::speech {
namespace {

using Words = std::span<const DecodedWord>;

/// The mean for a token is above this in nearly all speech in Parakeet's languages, and hardly ever
/// in others.
constexpr float sure_logprob = -0.15F;
/// How far below that a doubt's tokens must be in all, if it is a word or two, or beside sure text.
/// A mumbled word is no reason to ask.
constexpr float least_shortfall = 1;
/// A word or two can come out as sure by chance, in any language.
constexpr std::size_t least_sure_words = 3;
constexpr double pause_between_phrases = 0.5;  // Seconds.
/// A word's sound lasts about this much longer than its tokens.
constexpr double word_decay = 0.2;

/// Whisper's log-probabilities run lower than Parakeet's by about this much. It gets the benefit of
/// that only if it is sure of the language, since it may write an accent as a language of its own.
constexpr float second_allowance = 0.3F;
/// Where the first model heard no word, a text must be as likely as this, or else it is of noise.
constexpr float least_logprob_in_hole = -0.7F;

float shortfall_of(Words words) {
  float shortfall = 0;
  for (const DecodedWord& decoded : words) {
    for (const Token& token : decoded.tokens) shortfall += sure_logprob - token.logprob;
  }
  return shortfall;
}

/// The first sentence of some words, or as much of it as comes before a pause.
Words first_phrase(Words words) {
  const auto last = std::ranges::adjacent_find(words, [](const auto& one, const auto& next) {
    return ends_sentence(one.word.text) || next.word.start - one.word.end >= pause_between_phrases;
  });
  return last == words.end() ? words : Words(words.begin(), last + 1);
}

bool lies_within(const auto& timed, double start, double end) {
  const double middle = (timed.start + timed.end) / 2;
  return middle >= start && middle < end;
}

bool covers(const SoundWarning& warning, const PieceText& text) {
  return warning.start <= text.start && warning.end >= text.end;
}

/// The part of a text from `start` to `end`, which is a text of its own.
PieceText part_of(const PieceText& whole, double start, double end) {
  PieceText part = whole;
  part.start = start;
  part.end = end;
  part.overlaps_next = whole.overlaps_next && end >= whole.end;
  // A word's time may lie a little outside its piece.
  const double from = start > whole.start ? start : -HUGE_VAL;
  const double to = end < whole.end ? end : HUGE_VAL;
  std::erase_if(part.words, [&](const auto& each) { return !lies_within(each.word, from, to); });
  std::erase_if(part.warnings, [&](const auto& each) { return !lies_within(each, from, to); });
  if (whole.doubtful_sound) part.doubtful_sound = sound_of(part, *whole.doubtful_sound);
  if (part.words.empty()) part.doubtful_sound.reset();
  return part;
}

float mean_logprob_of(Words words) {
  float sum = 0;
  float count = 0;
  for (const DecodedWord& decoded : words) {
    for (const Token& token : decoded.tokens) sum += token.logprob;
    count += static_cast<float>(decoded.tokens.size());
  }
  return sum / std::max(count, 1.0F);
}

PieceTexts doubts_beyond(const PieceText& text, float shortfall) {
  PieceTexts doubts;
  double start = text.start;
  const auto look_up_to = [&](double end) {
    if (end <= start) return;
    PieceText part = part_of(text, start, end);
    const auto is_hole = [&](const SoundWarning& warning) {
      return !covers(warning, text) || text.words.empty();
    };
    const bool is_all = part.words.size() >= std::max(text.words.size(), least_sure_words);
    if (shortfall_of(part.words) > (is_all ? 0 : shortfall) ||
        std::ranges::any_of(part.warnings, is_hole))
      doubts.push_back(std::move(part));
  };
  for (Words rest = text.words; !rest.empty();) {
    const Words phrase = first_phrase(rest);
    rest = rest.subspan(phrase.size());
    if (phrase.size() < least_sure_words || shortfall_of(phrase) > 0) continue;
    look_up_to(phrase.front().word.start);
    const double next = rest.empty() ? text.end : rest.front().word.start;
    start = std::max(start, std::min(phrase.back().word.end + word_decay, next));
  }
  look_up_to(text.end);
  return doubts;
}

}  // namespace

PieceTexts doubts_in(const PieceText& text) { return doubts_beyond(text, least_shortfall); }

bool is_astray(const PieceText& text, std::span<const std::string> expected,
               std::span<const std::string> first_languages) {
  if (expected.empty() || text.words.empty()) return false;
  const text::WrittenLanguage written = text::written_language(text.joined(), first_languages);
  return written.is_sure && std::ranges::count(expected, written.code) == 0;
}

void keep_sure_opening(PieceText& draft) {
  const PieceTexts doubts = doubts_beyond(draft, 0);
  if (doubts.empty()) return;
  std::erase_if(draft.words, [&](const DecodedWord& decoded) {
    return decoded.word.end > doubts.front().start;
  });
}

audio::Piece sound_of(const PieceText& text, const audio::Piece& piece) {
  const auto offset_of = [&](double time) {
    return std::clamp<std::int64_t>(std::llround(time * speech_sample_rate) - piece.start, 0,
                                    std::ssize(piece.samples));
  };
  const auto samples = piece.samples.begin();
  return {piece.start + offset_of(text.start),
          {samples + offset_of(text.start), samples + offset_of(text.end)},
          text.overlaps_next};
}

bool settles(const PieceText& second, const PieceText& doubt,
             std::span<const std::string> first_languages) {
  const PieceText first = part_of(doubt, second.start, second.end);
  if (second.words.empty()) return first.words.empty();
  const bool is_foreign = std::ranges::count(first_languages, second.language) == 0;
  const float allowance = is_foreign && !second.doubtful_sound ? second_allowance : 0;
  if (first.words.empty()) return second.avg_logprob + allowance > least_logprob_in_hole;
  return is_foreign && second.avg_logprob + allowance > mean_logprob_of(first.words);
}

bool sets_right(const PieceText& second, const PieceText& doubt,
                std::span<const std::string> expected) {
  const PieceText first = part_of(doubt, second.start, second.end);
  const float allowance = second.doubtful_sound ? 0 : second_allowance;
  return !second.words.empty() && std::ranges::count(expected, second.language) > 0 &&
         second.avg_logprob + allowance > mean_logprob_of(first.words);
}

PieceTexts patched(PieceText text, PieceTexts patches) {
  // Where neither found a word, the text stays whole, and only its warnings change.
  std::erase_if(patches, [&](const PieceText& patch) {
    if (!patch.words.empty() || !part_of(text, patch.start, patch.end).words.empty()) return false;
    std::erase_if(text.warnings, [&](const auto& warning) {
      return lies_within(warning, patch.start, patch.end);
    });
    text.warnings.insert(text.warnings.end(), patch.warnings.begin(), patch.warnings.end());
    return true;
  });
  if (patches.empty()) return {std::move(text)};
  PieceTexts texts;
  double start = text.start;
  const auto keep_up_to = [&](double end) {
    if (end - start < 0.001) return;
    PieceText& part = texts.emplace_back(part_of(text, start, end));
    // A warning about the whole holds only for the parts that are still in doubt.
    std::erase_if(part.warnings, [&](const auto& warning) { return covers(warning, text); });
    if (shortfall_of(part.words) <= least_shortfall) return;
    std::ranges::copy_if(text.warnings, std::back_inserter(part.warnings),
                         [&](const auto& warning) { return covers(warning, text); });
  };
  for (PieceText& patch : patches) {
    keep_up_to(patch.start);
    start = patch.end;
    texts.push_back(std::move(patch));
  }
  keep_up_to(text.end);
  return texts;
}

}  // namespace troupe::speech
