#include "speech/asr/gaps.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/utf8.hpp"
#include "text/word_breaks.hpp"

namespace troupe::speech {
namespace {

// Of sound, without the lulls in it.
constexpr int least_gap = audio::samples_in(0.8);
constexpr int long_gap = audio::samples_in(2);

bool has_digit(const Word& word) {
  return word.text.find_first_of("0123456789") != std::string::npos;
}

/// Where the words lie, if each has its usual length. Alignment stretches a word over the silence
/// before it, or over the silence after it if it ends in punctuation.
std::vector<Word> at_usual_pace(std::span<const DecodedWord> words) {
  constexpr double least_stretch = 0.5;
  std::vector<Word> paced(words.size());
  bool next_is_stretched = false;
  for (std::size_t i = words.size(); i-- > 0;) {
    Word& word = paced[i] = words[i].word;
    const double length = std::min(usual_length(word), word.end - word.start);
    const bool is_stretched = word.end - word.start > length + least_stretch;
    const bool is_early = ends_with_mark(word) || i + 1 == words.size();
    if (is_early) {
      word.end = word.start + length;
    } else {
      // Skipped speech can be shared among the first few words after it.
      if (is_stretched && next_is_stretched) word.end = paced[i + 1].start;
      word.start = word.end - length;
    }
    next_is_stretched = is_stretched && !is_early;
  }
  return paced;
}

/// How many of the first words `heard` come from sound that has its `words` already. A gap may
/// overlap the one before it, or lie inside it.
std::ptrdiff_t heard_before(std::span<const DecodedWord> heard,
                            std::span<const DecodedWord> words) {
  constexpr double same_time = 0.5;
  std::ptrdiff_t overlap = 0;
  for (std::ptrdiff_t count = 0, repeats = 0; const DecodedWord& decoded : heard) {
    ++count;
    const bool is_repeat = std::ranges::any_of(words, [&](const DecodedWord& known) {
      return std::abs(known.word.end - decoded.word.end) < same_time && are_same(known, decoded);
    });
    if (is_repeat) ++repeats;
    if (is_repeat && 2 * repeats > count && repeats >= 3) overlap = count;
  }
  return overlap;
}

}  // namespace

double usual_length(const Word& word) {
  constexpr char32_t first_ideograph = 0x2E80;  // From here on, a character is a syllable or two.
  double seconds = 0.2;
  for (const char32_t character : base::code_points(word.text)) {
    if (character >= U'0' && character <= U'9') {
      seconds += 0.8;  // People dictate numbers slowly.
    } else if (text::is_letter_or_digit(character)) {
      seconds += character < first_ideograph ? 0.07 : 0.25;
    }
  }
  return seconds;
}

int sound_in(audio::Stretch stretch, std::span<const audio::Stretch> lulls) {
  int sound = stretch.length();
  for (const audio::Stretch lull : lulls)
    sound -= std::max(0, std::min(stretch.end, lull.end) - std::max(stretch.begin, lull.begin));
  return sound;
}

std::vector<Gap> open_gaps(std::span<DecodedWord> words, std::span<const audio::Stretch> lulls,
                           int length) {
  const std::vector<Word> paced = at_usual_pace(words);
  std::vector<Gap> gaps;
  for (std::size_t next = 0; next <= words.size(); ++next) {
    // A number's tokens are aligned with where it starts, so its sound can reach past its span.
    const auto end_of = [](const Word& word) { return word.start + usual_length(word); };
    const audio::Stretch stretch{
        next > 0 ? audio::samples_in(end_of(paced[next - 1])) : 0,
        next < words.size() ? std::min(length, audio::samples_in(paced[next].start)) : length};
    const int sound = sound_in(stretch, lulls);
    if (sound < least_gap) continue;
    const bool is_beside_number =
        (next > 0 && has_digit(paced[next - 1])) || (next < words.size() && has_digit(paced[next]));
    gaps.push_back({stretch, sound >= long_gap, is_beside_number ? 4 : 1});
    if (next > 0) words[next - 1].word = paced[next - 1];
    for (std::size_t i = next; i < words.size() && words[i].word.start < paced[next].start; ++i)
      words[i].word = paced[i];
  }
  return gaps;
}

std::vector<Gap> misheard_gaps(std::span<const DecodedWord> words, double start, int length) {
  constexpr float unsure_logprob = -0.7F;
  const auto sample_at = [&](double time) {
    return std::clamp(audio::samples_in(time - start), 0, length);
  };
  std::vector<Gap> gaps;
  int begin = 0;
  float surplus = 0;  // Of the sentence's log-probabilities over `unsure_logprob`.
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (const Token& token : words[i].tokens) surplus += token.logprob - unsure_logprob;
    const bool is_last = i + 1 == words.size();
    if (!is_last && !ends_sentence(words[i].word.text)) continue;
    const int end = is_last ? length : sample_at((words[i].word.end + words[i + 1].word.start) / 2);
    if (std::exchange(surplus, 0) < 0) {
      if (gaps.empty() || gaps.back().stretch.end != begin)
        gaps.push_back({.stretch = {begin}, .is_long = true, .is_misheard = true});
      gaps.back().stretch.end = end;
    }
    begin = end;
  }
  std::erase_if(gaps, [&](const Gap& gap) {
    return gap.stretch.length() < long_gap || gap.stretch.length() == length;
  });
  return gaps;
}

void fill_gap(std::vector<DecodedWord>& words, std::vector<DecodedWord> heard, int least_words) {
  heard.erase(heard.begin(), heard.begin() + heard_before(heard, words));
  if (heard.empty()) return;
  constexpr std::ptrdiff_t nearby = 3;
  const double middle = (heard.front().word.start + heard.back().word.end) / 2;
  auto place = std::ranges::find_if(words, [&](const DecodedWord& known) {
    return known.word.start + known.word.end > 2 * middle;
  });
  const std::span around(place - std::min(nearby, place - words.begin()),
                         place + std::min(nearby, words.end() - place));
  const auto is_known = [&](const DecodedWord& decoded) {
    return std::ranges::any_of(around, [&](const auto& known) { return are_same(known, decoded); });
  };
  // If alignment was wrong, the gap's sound holds words that the text has already, though perhaps
  // spelt a little differently this time.
  if (2 * std::ranges::count_if(heard, is_known) > std::ssize(heard)) return;
  if (place != words.end() && are_same(heard.back(), *place)) heard.pop_back();
  if (place != words.begin() && !heard.empty() && are_same(heard.front(), *(place - 1)))
    heard.erase(heard.begin());
  if (std::ssize(heard) < least_words) return;
  // The first word after skipped speech may have been aligned with the start of it. If that speech
  // is in another language, it has been put in by now.
  const auto before = std::ranges::find(std::make_reverse_iterator(place), words.rend(),
                                        heard.back().language, &DecodedWord::language);
  if (before != words.rend() && !ends_sentence(before->word.text) &&
      are_same(heard.back(), *before)) {
    const auto index = place - words.begin() - 1;
    words.erase(before.base() - 1);
    place = words.begin() + index;
  }
  words.insert(place, std::make_move_iterator(heard.begin()), std::make_move_iterator(heard.end()));
}

}  // namespace troupe::speech
