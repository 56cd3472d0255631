#include "speech/asr/keywords/likeness.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/utf8.hpp"

namespace troupe::speech {
namespace {

std::string as_it_sounds(std::string_view key) {
  const auto has = [&](std::size_t place, std::string_view letters) {
    return place < key.size() && letters.find(key[place]) != std::string_view::npos;
  };
  constexpr std::string_view vowels = "aeiouy";
  // A last e is silent, unless it makes a lone vowel long.
  if (const std::size_t size = key.size(); size > 3 && key.back() == 'e' &&
                                           !has(size - 2, vowels) &&
                                           (!has(size - 3, vowels) || has(size - 4, vowels)))
    key.remove_suffix(1);
  std::string sound;
  for (std::size_t place = 0; place < key.size(); ++place) {
    char letter = key[place];
    const bool is_silent_h = letter == 'h' && place > 0 && !has(place - 1, "cst") &&
                             !(has(place - 1, vowels) && has(place + 1, vowels));
    if (is_silent_h) continue;
    if (letter == 'p' && has(place + 1, "h")) letter = 'f';
    if (letter == 'c' && !has(place + 1, "ehiy")) letter = 'k';
    if (letter == 'z') letter = 's';
    if (letter == 'y') letter = 'i';
    if (!sound.ends_with(letter) || has(place, vowels)) sound += letter;
  }
  return sound;
}

}  // namespace

std::u32string sounds_of(std::string_view key) {
  constexpr char32_t first_syllable = 0x2E80;  // Chinese, Japanese and Korean follow.
  std::u32string sounds;
  for (const char32_t code : base::code_points(key)) {
    if (code >= first_syllable) sounds += first_syllable;
    sounds += code;
  }
  return sounds;
}

int most_edits(std::size_t length) {
  constexpr std::size_t most = 10;  // This bounds the work for long terms.
  return static_cast<int>(std::min(most, (length * 3 + 2) / 5));
}

std::vector<int> edits_to_beginnings(std::u32string_view term, std::u32string_view text) {
  const int most = most_edits(term.size());
  text = text.substr(0, term.size() + most);
  std::vector<int> edits(text.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  // Only cells within `most` of the diagonal can be that low.
  for (int row = 1; row <= std::ssize(term); ++row) {
    const int first = std::max(1, row - most);
    const int last = std::min(static_cast<int>(text.size()), row + most);
    if (first > last) return {};
    int diagonal = std::exchange(edits[first - 1], row);
    int least = row;
    for (int i = first; i <= last; ++i) {
      const int replaced = diagonal + (term[row - 1] == text[i - 1] ? 0 : 1);
      diagonal = std::exchange(edits[i], std::min({replaced, edits[i] + 1, edits[i - 1] + 1}));
      least = std::min(least, edits[i]);
    }
    if (least > most) return {};
  }
  return edits;
}

bool numbers_differ(std::string_view term, std::string_view text) {
  const auto digits_of = [](std::string_view all) {
    std::string digits(all);
    std::erase_if(digits, [](char byte) { return byte < '0' || byte > '9'; });
    return digits;
  };
  const std::string own = digits_of(term);
  const std::string heard = digits_of(text);
  return !own.empty() && !heard.empty() && own != heard;
}

bool sound_alike(std::string_view key, std::string_view other) {
  return as_it_sounds(key) == as_it_sounds(other);
}

float keyword_bonus(const Likeness& likeness, std::size_t list_size) {
  // A long term is seldom like other words by chance.
  const float of_letters = std::min(static_cast<float>(likeness.length), 10.0F) -
                           1.5F * static_cast<float>(likeness.edits);
  // A model is seldom sure of a word that it does not know.
  const float of_doubt = std::min(-2 * likeness.logprob, 3.0F);
  // Each term of a long list is less likely to be spoken, but one of a short list is not certain.
  const float of_list = 4.5F - 0.7F * std::log(std::max(static_cast<float>(list_size), 30.0F));
  const float bonus = of_letters + of_doubt + of_list;
  // No sound tells such spellings apart, so the model is sure of one only from habit.
  if (likeness.is_same_name) return bonus + 10;
  return likeness.has_ending ? bonus / 3 : bonus;
}

}  // namespace troupe::speech
