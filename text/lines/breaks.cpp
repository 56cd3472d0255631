#include "text/lines/breaks.hpp"

#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utext.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>
#include <ranges>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/utf8.hpp"
#include "text/lines/width.hpp"
#include "text/unicode.hpp"
#include "text/word_breaks.hpp"

namespace troupe::text {
namespace {

void require_success(UErrorCode status) {
  if (status == U_MEMORY_ALLOCATION_ERROR) throw std::bad_alloc();
  if (status > U_ZERO_ERROR) throw std::runtime_error(std::string("ICU: ") + u_errorName(status));
}

class BreakIterator {
 public:
  explicit BreakIterator(UBreakIteratorType type, const char* locale = "") {
    UErrorCode status = U_ZERO_ERROR;
    iterator_.reset(ubrk_open(type, locale, nullptr, 0, &status));
    require_success(status);
  }

  /// Whether there is a boundary at each byte of the text, and at its end.
  std::vector<bool> marks(std::string_view text) {
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<UText, UText* (*)(UText*)> source(
        utext_openUTF8(nullptr, text.data(), static_cast<std::int64_t>(text.size()), &status),
        utext_close);
    ubrk_setUText(iterator_.get(), source.get(), &status);
    require_success(status);
    std::vector<bool> marks(text.size() + 1);
    for (int at = ubrk_first(iterator_.get()); at != UBRK_DONE; at = ubrk_next(iterator_.get()))
      marks[at] = true;
    return marks;
  }

 private:
  std::unique_ptr<UBreakIterator, void (*)(UBreakIterator*)> iterator_{nullptr, ubrk_close};
};

/// Lists of words, each between two spaces.
struct SmallWords {
  std::string_view language;
  std::string_view leading;  ///< Articles, prepositions and such, which go with the next word.
  std::string_view conjunctions;
};

constexpr std::array<SmallWords, 7> small_words{{
    {"de",
     " der die das den dem des ein eine einen einem einer eines im am vom zum zur von mit für bei ",
     " und oder aber dass weil wenn als sondern "},
    {"en", " a an the my your our their its of to in on at by for from with into i we he she they ",
     " and or but because that which who when while where if "},
    {"es", " el la los las un una unos unas mi su sus de del a al en con por para sin ",
     " y o pero que porque cuando si donde "},
    {"fr", " le la les un une des du mon ma mes son sa ses de à au aux en dans par pour sur je ne ",
     " et ou mais que qui quand si où "},
    {"it", " il lo la i gli le un una di del della a al alla da in nel nella con per ",
     " e o ma che perché quando se "},
    {"nl", " de het een mijn van in op met voor naar te ", " en of maar dat omdat als "},
    {"pt", " o a os as um uma de do da dos das em no na com por para ",
     " e ou mas que porque quando "},
}};

/// ICU's own lists of abbreviations lack "Dr." and have "OK." and "Go.".
constexpr std::string_view titles = " mr. mrs. ms. dr. prof. st. sr. sra. mme. vs. ";

bool is_listed(std::u32string word, std::string_view list) {
  for (char32_t& letter : word) letter = static_cast<char32_t>(u_tolower(static_cast<int>(letter)));
  return list.find(' ' + to_utf8(word) + ' ') != std::string_view::npos;
}

bool has_category(char32_t letter, std::uint32_t mask) {
  return (U_GET_GC_MASK(static_cast<UChar32>(letter)) & mask) != 0;
}

bool has_property(char32_t letter, UProperty property) {
  return u_hasBinaryProperty(static_cast<UChar32>(letter), property) != 0;
}

bool is_written_in(char32_t letter, UScriptCode script) {
  return uscript_hasScript(static_cast<UChar32>(letter), script) != 0;
}

bool is_han(char32_t letter) { return is_written_in(letter, USCRIPT_HAN); }
bool is_hiragana(char32_t letter) {
  return ublock_getCode(static_cast<UChar32>(letter)) == UBLOCK_HIRAGANA;
}

/// The text between two possible breaks.
struct Run {
  explicit Run(std::string_view text)
      : letters(base::code_points(text)), has_space_after(text.ends_with(' ')) {
    letters.erase(std::min(letters.size(), letters.find_last_not_of(U' ') + 1));
  }

  /// Its last character that is no closing quote or bracket.
  char32_t last_mark() const {
    const auto last = std::ranges::find_if_not(letters | std::views::reverse, [](char32_t letter) {
      return has_category(letter, U_GC_PE_MASK) || has_property(letter, UCHAR_QUOTATION_MARK);
    });
    return last == letters.rend() ? U' ' : *last;
  }

  bool is_abbreviation() const {
    const bool is_initial = letters.size() == 2 && letters[1] == U'.' && letters[0] != U'I' &&
                            has_category(letters[0], U_GC_LU_MASK);
    return is_initial || (letters.ends_with(U'.') && is_listed(letters, titles));
  }

  std::u32string letters;  ///< Without the spaces at its end.
  bool has_space_after;
};

/// A Chinese or Japanese number is one word with its unit, and a date is one too: 第3, 2011年8月.
bool is_within_number(char32_t last, char32_t first) {
  return (has_category(last, U_GC_N_MASK) && is_unspaced(first)) || last == U'第' ||
         (is_one_of(last, U"年月時时点點") && has_category(first, U_GC_N_MASK));
}

/// ICU's dictionary parts a word from its endings, which are in hiragana, and the halves of many a
/// compound verb.
Boundary beside_hiragana(const Run& before, const Run& after) {
  const char32_t last = before.letters.back();
  if (last == U'を') return Boundary::word;
  if (is_hiragana(after.letters.front())) {
    const bool follows_subject = before.letters == U"は" || before.letters == U"が";
    return follows_subject && after.letters.size() > 1 ? Boundary::tight : Boundary::doubtful;
  }
  if (is_one_of(last, U"はがにでともへのてらやば")) return Boundary::word;
  const bool is_stem = (is_han(before.letters.front()) || before.letters.size() == 1) &&
                       is_one_of(last, U"いきぎしちびみりけげめれ");
  return is_stem || is_one_of(last, U"おご") ? Boundary::doubtful : Boundary::tight;
}

/// ICU gives a word that it does not know as single characters, and a suffix as one. Only a
/// preposition or a conjunction is surely a word by itself.
Boundary between_han(const Run& before, const Run& after, std::string_view language) {
  const bool is_single = before.letters.size() == 1;
  const bool next_is_single = !is_han(after.letters[1]);
  if (language == "ja") return is_single || next_is_single ? Boundary::doubtful : Boundary::tight;
  if (!next_is_single)
    return !is_single || before.letters == U"的" ? Boundary::word : Boundary::tight;
  if (!is_one_of(after.letters[0], U"在是和与與或及并並但而将將把被从從也都就"))
    return Boundary::doubtful;
  return is_single ? Boundary::tight : Boundary::phrase;
}

Boundary between_unspaced(const Run& before, const Run& after, std::string_view language) {
  const char32_t last = before.letters.back();
  const char32_t first = after.letters.front();
  if (has_category(first, U_GC_PS_MASK) || has_category(last, U_GC_PE_MASK))
    return is_hiragana(first) ? Boundary::tight : Boundary::word;
  if (is_hiragana(last) || is_hiragana(first)) return beside_hiragana(before, after);
  if (is_written_in(last, USCRIPT_KATAKANA) && is_written_in(first, USCRIPT_KATAKANA))
    return Boundary::doubtful;
  if (is_han(last) && is_han(first)) return between_han(before, after, language);
  const bool starts_number = before.letters.size() > 1 && has_category(first, U_GC_N_MASK);
  return starts_number ? Boundary::word : Boundary::tight;
}

Boundary between_spaced(const Run& before, const Run& after, std::string_view language) {
  const char32_t last = before.letters.back();
  const char32_t first = after.letters.front();
  // Models write a space for a comma in such scripts, but also around a number.
  if (is_unspaced(last) && is_unspaced(first)) return Boundary::clause;
  // A number has its unit next, and capitals make a name. German has them on every noun.
  const auto is_capitalised = [](const Run& run) {
    return has_category(run.letters[0], U_GC_LU_MASK) && has_category(run.letters[1], U_GC_LL_MASK);
  };
  if (has_category(last, U_GC_N_MASK) ||
      (language != "de" && is_capitalised(before) && is_capitalised(after)))
    return Boundary::tight;
  const auto* small = std::ranges::find(small_words, language, &SmallWords::language);
  if (small == small_words.end()) return Boundary::word;
  if (is_listed(before.letters, small->leading) || is_listed(before.letters, small->conjunctions))
    return Boundary::tight;
  return is_listed(after.letters, small->conjunctions) ? Boundary::phrase : Boundary::word;
}

Boundary between(const Run& before, const Run& after, bool ends_sentence,
                 std::string_view language) {
  if (before.is_abbreviation()) return Boundary::tight;
  const char32_t mark = before.last_mark();
  // ICU reads on past a dash, though it may start another speaker's sentence.
  const bool is_turn = after.letters.empty() || has_property(after.letters.front(), UCHAR_DASH);
  if (ends_sentence || (is_turn && has_property(mark, UCHAR_S_TERM))) return Boundary::sentence;
  // A full stop within a sentence ends an abbreviation or an ordinal.
  const bool is_dash = mark != U'-' ? has_property(mark, UCHAR_DASH) : before.has_space_after;
  if (is_dash || mark == U'…' || (mark != U'.' && has_property(mark, UCHAR_TERMINAL_PUNCTUATION)))
    return Boundary::clause;
  if (before.letters.empty() || after.letters.empty()) return Boundary::word;
  if (is_within_number(before.letters.back(), after.letters.front())) return Boundary::doubtful;
  if (before.has_space_after) return between_spaced(before, after, language);
  if (is_unspaced(before.letters.back()) || is_unspaced(after.letters.front()))
    return between_unspaced(before, after, language);
  return Boundary::within_word;  // As in "well-known", or in Korean.
}

/// The offsets at which runs end. Marks that stand between spaces, as « and » in French, join the
/// word that they belong to. A dash belongs to the word before it, unless that ends a sentence.
std::vector<std::size_t> run_ends(std::string_view text, const std::vector<bool>& lines,
                                  const std::vector<bool>& words) {
  std::vector<std::size_t> ends;
  bool awaits_word = false;
  bool follows_sentence = true;
  for (std::size_t start = 0, end = 1; end <= text.size(); ++end) {
    if (!lines[end] || !words[end]) continue;
    const Run run(text.substr(start, end - start));
    const char32_t first = run.letters[0];
    const bool is_mark = std::ranges::all_of(
        run.letters, [](char32_t letter) { return has_category(letter, U_GC_P_MASK); });
    const bool opens = is_mark && (has_category(first, U_GC_PS_MASK | U_GC_PI_MASK) ||
                                   (follows_sentence && has_property(first, UCHAR_DASH)));
    if (ends.empty() || (!awaits_word && (opens || !is_mark))) ends.emplace_back();
    awaits_word = is_mark && (awaits_word || opens || start == 0);
    follows_sentence = has_property(run.last_mark(), UCHAR_S_TERM);
    ends.back() = start = end;
  }
  return ends;
}

/// Adds the breaks that part the text from `start` to `end` into even shares that are narrow
/// enough.
void split_wide_run(std::string_view text, std::size_t start, std::size_t end,
                    const std::vector<bool>& characters, int most_columns,
                    std::vector<Break>& breaks) {
  while (end > start && text[end - 1] == ' ') --end;
  int left = display_width(text.substr(start, end - start));
  int taken = 0;
  for (std::size_t next = start + 1; next <= end && left > most_columns; ++next) {
    if (!characters[next] && next < end) continue;
    const int shares = (left + most_columns - 1) / most_columns;
    const int width = display_width(text.substr(start, next - start));
    if (taken > 0 && (taken * shares >= left || taken + width > most_columns)) {
      breaks.push_back({start, Boundary::within_word});
      left -= std::exchange(taken, 0);
    }
    taken += width;
    start = next;
  }
}

}  // namespace

struct BreakFinder::Iterators {
  BreakIterator characters{UBRK_CHARACTER};
  BreakIterator words{UBRK_WORD};
  BreakIterator lines{UBRK_LINE, "@lb=strict"};
  BreakIterator sentences{UBRK_SENTENCE};
};

BreakFinder::BreakFinder() : iterators_(std::make_unique<Iterators>()) {}
BreakFinder::~BreakFinder() = default;

std::vector<Break> BreakFinder::find(std::string_view text, std::string_view language,
                                     int most_columns) {
  const std::vector<std::size_t> ends =
      run_ends(text, iterators_->lines.marks(text), iterators_->words.marks(text));
  const std::vector<bool> sentences = iterators_->sentences.marks(text);
  const std::vector<bool> characters = iterators_->characters.marks(text);
  const auto run_at = [&](std::size_t index) {
    const std::size_t start = index == 0 ? 0 : ends[index - 1];
    return Run(index < ends.size() ? text.substr(start, ends[index] - start) : "");
  };
  std::vector<Break> breaks;
  for (std::size_t index = 0, start = 0; index < ends.size(); start = ends[index++]) {
    const std::size_t end = ends[index];
    split_wide_run(text, start, end, characters, most_columns, breaks);
    // For ICU, any text ends with a sentence.
    const bool ends_sentence = sentences[end] && end < text.size();
    breaks.push_back({end, between(run_at(index), run_at(index + 1), ends_sentence, language)});
  }
  return breaks;
}

}  // namespace troupe::text
