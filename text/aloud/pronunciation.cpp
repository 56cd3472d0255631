#include "text/aloud/pronunciation.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "base/utf8.hpp"
#include "text/aloud/characters.hpp"
#include "text/aloud/lexicon.hpp"
#include "text/aloud/region.hpp"
#include "text/aloud/word_ranges.hpp"
#include "text/aloud/words.hpp"
#include "text/normal_forms.hpp"
#include "text/pattern.hpp"
#include "text/unicode.hpp"

namespace troupe::text {
namespace {

/// While the rules run, a term whose entry is IPA is one character for private use, from this on.
constexpr char32_t first_stand_in = 0xF0000;

struct TermInIpa {
  std::string text;
  std::u32string phonemes;
};

/// The sentence as eSpeak NG will get it, and its words.
struct Script {
  struct Word {
    std::string before;  ///< What stands between it and the word before.
    std::string text;
    std::optional<std::u32string> phonemes;  ///< From the lexicon.
  };

  std::string text;
  std::vector<Word> words;
  std::string after;
};

/// A lexicon's IPA, spelt as eSpeak NG spells it. Dictionaries seldom write ties, so the English
/// pairs that are nearly always one phoneme get them.
std::u32string in_espeak_spelling(std::string_view ipa, bool is_english) {
  constexpr std::array<std::u32string_view, 8> pairs{U"tʃ", U"dʒ", U"aɪ", U"aʊ",
                                                     U"eɪ", U"ɔɪ", U"oʊ", U"əʊ"};
  constexpr std::u32string_view typed = U"'g:\u0361\u035C";
  constexpr std::u32string_view proper = U"ˈɡː^^";
  std::u32string phonemes;
  for (char32_t code : base::code_points(decomposed(ipa))) {
    if (is_one_of(code, U".()")) continue;  // Between syllables, and round an optional sound.
    if (is_one_of(code, typed)) code = proper[typed.find(code)];
    if (is_english && code == 'r') code = U'ɹ';
    if (is_english && !phonemes.empty() &&
        std::ranges::count(pairs, std::u32string{phonemes.back(), code}) > 0)
      phonemes += phoneme_tie;
    phonemes += code;
  }
  return phonemes;
}

std::u32string possessive_of(const std::u32string& name) {
  if (name.empty() || is_one_of(name.back(), U"szʃʒ")) return name + U"ɪz";
  return name + (is_one_of(name.back(), U"ptkfθ") ? U"s" : U"z");
}

Script script_of(std::string_view sentence, std::string_view language, const Lexicon& lexicon) {
  static const Pattern word(
      R"((\p{Co})('s\b)?|(?![.,;:!?'‘’-])[^\s\p{Co}—–…"“”„«»()\[\]{}¿¡。，、！？；：]+)"
      R"((?<![.,;:!?'‘’،؛؟।-]))");
  const bool is_english = Region::of(language).is_english();
  std::vector<TermInIpa> terms;
  const auto said_for = [&](std::string_view term, const Lexicon::value_type& entry) {
    const auto ipa = ipa_in(entry.second);
    if (!ipa) return entry.second;
    const char32_t stand_in = first_stand_in + terms.size();
    terms.push_back({std::string(term), in_espeak_spelling(*ipa, is_english)});
    return to_utf8({&stand_in, 1});
  };
  const std::string text =
      written_out(replace_terms(plain_characters(sentence), lexicon, said_for), language);

  Script script;
  std::size_t done = 0;
  for (auto found = word.find(text); !found.empty(); found = word.find(text, done)) {
    const std::size_t start = found[0].data() - text.data();
    Script::Word next{text.substr(done, start - done), std::string(found[0])};
    if (!found[1].empty()) {
      // eSpeak NG reads the term itself, so that the words beside it sound as they would.
      const TermInIpa& term = terms.at(base::code_points(found[1]).front() - first_stand_in);
      next.text = term.text + std::string(found[2]);
      next.phonemes = found[2].empty() ? term.phonemes : possessive_of(term.phonemes);
    }
    if (next.before.empty() && !script.words.empty()) next.before = " ";
    script.text.append(next.before).append(next.text);
    script.words.push_back(std::move(next));
    done = start + found[0].size();
  }
  script.after = text.substr(done);
  script.text += script.after;
  return script;
}

/// The marks and spaces between two words; nothing if eSpeak NG's own marks say as much.
std::optional<std::u32string> all_marks_in(std::string_view gap) {
  constexpr std::u32string_view written = U"«»„–[]{}";
  constexpr std::u32string_view known = U"“”“—()()";
  std::u32string marks;
  for (char32_t code : base::code_points(gap)) {
    if (is_one_of(code, written)) code = known[written.find(code)];
    if (code == ' ' && marks.ends_with(' ')) continue;
    if (is_one_of(code, U" .?!,:;—…\"“”()")) marks += code;
    if (marks.ends_with(U"...")) marks.replace(marks.size() - 3, 3, U"…");
  }
  if (marks.find_first_of(U"—…\"“”()") == std::u32string::npos) return std::nullopt;
  return marks;
}

/// Puts the lexicon's phonemes and the text's marks in the place of eSpeak NG's.
Pronunciation word_by_word(const Script& script, std::u32string_view phonemes,
                           const ClauseReader& read, PronunciationStyle style) {
  std::map<std::string_view, std::u32string> readings;
  std::vector<std::u32string> alone;
  for (const Script::Word& word : script.words) {
    const auto [reading, is_new] = readings.try_emplace(word.text);
    if (is_new) reading->second = phonemes_of(word.text, read);
    alone.push_back(reading->second);
  }
  const std::vector<PhonemeRange> ranges = find_words(phonemes, alone);

  Pronunciation result;
  const auto add = [&](std::u32string_view part) {
    for (const char32_t code : part) {
      if (style.ties || code != phoneme_tie) result.phonemes += code;
    }
  };
  std::size_t done = 0;
  std::string gap;
  const auto add_gap = [&](std::size_t end) {
    const auto marks = style.all_punctuation ? all_marks_in(gap) : std::nullopt;
    add(marks ? *marks : phonemes.substr(done, end - done));
    gap.clear();
  };
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    const Script::Word& word = script.words[index];
    const auto [begin, end] = ranges[index];
    gap += word.before;
    if (begin == end && !word.phonemes) continue;
    add_gap(begin);
    if (begin == end && !result.phonemes.empty()) add(U" ");
    const std::size_t start = result.phonemes.size();
    add(word.phonemes ? *word.phonemes : phonemes.substr(begin, end - begin));
    if (style.words && result.phonemes.size() > start)
      result.words.push_back({word.text, start, result.phonemes.size()});
    done = end;
  }
  gap += script.after;
  add_gap(phonemes.size());
  return result;
}

}  // namespace

Pronunciation pronounce(std::string_view sentence, std::string_view language,
                        const Lexicon& lexicon, const ClauseReader& read,
                        PronunciationStyle style) {
  const Script script = script_of(sentence, language, lexicon);
  std::u32string phonemes = phonemes_of(script.text, read);
  const auto has_marks = [&](std::string_view gap) {
    return style.all_punctuation && all_marks_in(gap);
  };
  const auto changes = [&](const Script::Word& word) {
    return word.phonemes || has_marks(word.before);
  };
  if (style.words || has_marks(script.after) || std::ranges::any_of(script.words, changes))
    return word_by_word(script, phonemes, read, style);
  if (!style.ties) std::erase(phonemes, phoneme_tie);
  return {std::move(phonemes)};
}

Pronunciation pronounce_as_written(std::u32string phonemes) {
  constexpr std::u32string_view between_words = U" \t.?!,:;—…\"“”()";
  Pronunciation result;
  for (std::size_t end = 0;;) {
    const std::size_t begin = phonemes.find_first_not_of(between_words, end);
    if (begin == std::u32string::npos) break;
    end = std::min(phonemes.size(), phonemes.find_first_of(between_words, begin));
    result.words.push_back({composed(to_utf8(phonemes.substr(begin, end - begin))), begin, end});
  }
  result.phonemes = std::move(phonemes);
  return result;
}

}  // namespace troupe::text
