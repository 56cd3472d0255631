#include "speech/asr/words.hpp"

#include <utf8proc.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/utf8.hpp"
#include "text/token_decoder.hpp"
#include "text/unicode.hpp"
#include "text/word_breaks.hpp"

namespace troupe::speech {
namespace {

/// Seconds that a word is unlikely to exceed. A number can take half a second for each digit.
double likely_length(const Word& word) {
  const auto digits = std::ranges::count_if(word.text, [](char c) { return c >= '0' && c <= '9'; });
  return 1 + 0.5 * static_cast<double>(digits);
}

/// Alignment starts at the first frame, and can leave the first word there, seconds too early.
void move_up_if_stranded(Word& first, const Word& second, std::span<const audio::Stretch> pauses) {
  constexpr double least_distance = 1.5;
  constexpr double usual_length = 0.3;
  const std::u32string characters = base::code_points(first.text);
  if (second.start - first.end < least_distance || characters.empty() ||
      !text::is_letter_or_digit(characters.back())) {
    return;
  }
  // A word that a pause follows at once was heard where it is.
  const auto follows = [&](audio::Stretch pause) {
    return pause.begin > audio::samples_in(first.start) &&
           pause.begin < audio::samples_in(first.end + usual_length);
  };
  if (std::ranges::any_of(pauses, follows)) return;
  first.start = second.start - usual_length;
  first.end = second.start;
}

}  // namespace

std::vector<DecodedWord> group_words(std::span<const TimedToken> tokens,
                                     const std::shared_ptr<const text::TokenTable>& table) {
  std::vector<DecodedWord> words;
  text::TokenDecoder decoder(table);
  std::string text;
  std::size_t first = 0;
  for (std::size_t last = 0; last < tokens.size(); ++last) {
    text += decoder.push(tokens[last].id);
    // A character that the model left unfinished is left out.
    if (decoder.holding() && last + 1 < tokens.size()) continue;
    if (words.empty() || text::starts_word(words.back().word.text, text)) {
      words.push_back({{"", tokens[first].start}, {}});
    }
    DecodedWord& current = words.back();
    current.word.text += std::exchange(text, "");
    current.word.end = tokens[last].end;
    for (; first <= last; ++first) {
      const TimedToken& token = tokens[first];
      current.tokens.push_back({token.id, std::string(table->text(token.id)), token.logprob});
      current.word.probability += std::exp(token.logprob);
    }
  }
  for (DecodedWord& decoded : words)
    decoded.word.probability /= static_cast<float>(decoded.tokens.size());
  if (!words.empty()) text::space_first_word(words.front().word.text);
  return words;
}

void trim_pauses(std::span<DecodedWord> words, std::span<const audio::Stretch> pauses) {
  for (DecodedWord& decoded : words) {
    Word& word = decoded.word;
    for (const audio::Stretch pause : pauses) {
      const double begin = audio::seconds_of(pause.begin);
      const double end = audio::seconds_of(pause.end);
      if (end <= word.start || begin >= word.end) continue;
      const double before = begin - word.start;
      const double after = word.end - end;
      if (before >= after && before > 0) {
        word.end = begin;
      } else if (after > 0) {
        word.start = end;
      }
    }
    // What is left may be music, or speech that the model skipped. A word is late in its span,
    // unless its full stop fills that.
    const double length = likely_length(word);
    if (word.end - word.start <= length + 1) continue;
    if (&decoded == &words.back() || (&decoded != &words.front() && ends_sentence(word.text))) {
      word.end = word.start + length;
    } else {
      word.start = word.end - length;
    }
  }
  if (words.size() > 1) move_up_if_stranded(words[0].word, words[1].word, pauses);
}

std::string bare_word(std::string_view text) {
  std::u32string bare;
  for (const char32_t character : base::code_points(text)) {
    if (text::is_letter_or_digit(character))
      bare += static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(character)));
  }
  return text::to_utf8(bare);
}

bool are_same(const DecodedWord& left, const DecodedWord& right) {
  return bare_word(left.word.text) == bare_word(right.word.text);
}

bool ends_with_mark(const Word& word) {
  const std::u32string characters = base::code_points(word.text);
  return !characters.empty() && !text::is_letter_or_digit(characters.back());
}

bool ends_sentence(std::string_view text) {
  const std::u32string characters = base::code_points(text);
  const auto last = characters.find_last_not_of(U"\"')]»”’」』 ");
  if (last == std::u32string::npos) return false;
  if (text::is_one_of(characters[last], U"?!。？！؟।…")) return true;
  if (characters[last] != U'.') return false;
  const std::string bare = bare_word(text);
  constexpr std::array titles{"mr", "mrs", "ms", "dr", "st", "prof"};
  const bool is_initial = bare.size() == 1 && bare[0] >= 'a';
  return !is_initial && std::ranges::find(titles, bare) == titles.end();
}

float compression_ratio(std::string_view text) {
  std::vector<Bytef> packed(compressBound(text.size()));
  uLongf size = packed.size();
  if (compress(packed.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size()) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  return static_cast<float>(text.size()) / static_cast<float>(size);
}

}  // namespace troupe::speech
