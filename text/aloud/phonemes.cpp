#include "text/aloud/phonemes.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "base/ascii.hpp"
#include "base/printable.hpp"
#include "base/utf8.hpp"
#include "text/normal_forms.hpp"
#include "text/unicode.hpp"
#include "troupe/error.hpp"

namespace troupe::text {
namespace {

// eSpeak NG leaves out, without a word, what does not fit its buffers for a word and for a clause.
// It has been seen to do so from about twice these numbers of phonemes.
constexpr int most_phonemes_in_word = 80;
constexpr int most_phonemes_in_clause = 400;
/// For all the parts of one sentence.
constexpr std::chrono::seconds longest_reading{30};

/// Without control characters and "[[", which start commands.
std::string plain_text(std::string_view sentence) {
  std::string text;
  while (!sentence.empty()) {
    const auto [bytes, code] = base::take_character(sentence);
    const bool is_text = code && category_of(*code) != UTF8PROC_CATEGORY_CC;
    if (bytes == "[" && text.ends_with('[')) text += ' ';
    text += is_text ? bytes : " ";
  }
  return text;
}

/// The voices know six marks. 0 for a character that is none.
char32_t mark_for(char32_t code) {
  constexpr std::array<std::pair<char32_t, std::u32string_view>, 7> alike{{{'.', U".。．।॥۔։።"},
                                                                           {'?', U"?？؟\u037E"},
                                                                           {'!', U"!！"},
                                                                           {',', U",，、،"},
                                                                           {':', U":："},
                                                                           {';', U";；؛–—"},
                                                                           {U'…', U"…"}}};
  for (const auto& [mark, forms] : alike) {
    if (forms.find(code) != std::u32string_view::npos) return mark;
  }
  return 0;
}

/// The first after the last word, unless that is the dot of an abbreviation, as in "etc.,".
char32_t closing_mark(std::string_view clause) {
  char32_t mark = 0;
  while (!clause.empty()) {
    const char32_t code = base::take_character(clause).code.value_or(' ');
    const char32_t own = mark_for(code);
    if (category_of(code) <= UTF8PROC_CATEGORY_NO) mark = 0;
    if (own == '.' && mark == '.') {
      mark = U'…';
    } else if (own != 0 && (mark == 0 || mark == '.')) {
      mark = own;
    }
  }
  return mark;
}

/// Leaves out the names of languages, such as "(en)", that stand round a foreign word.
void append_decomposed(std::string_view ipa, std::u32string& phonemes) {
  for (bool in_name = false; const char32_t code : base::code_points(decomposed(ipa))) {
    if (code == '(' || code == ')') {
      in_name = code == '(';
    } else if (!in_name) {
      phonemes += code;
    }
  }
}

bool may_be_cut_short(const Clause& clause) {
  int in_clause = 0;
  int in_word = 0;
  for (const char32_t code : base::code_points(clause.phonemes)) {
    if (code == phoneme_tie) continue;
    in_word = code == ' ' ? 0 : in_word + 1;
    if (++in_clause > most_phonemes_in_clause || in_word > most_phonemes_in_word) return true;
  }
  return false;
}

/// Where to cut a text in two: after the space nearest its middle, or else the punctuation, or else
/// any character. 0 if it is one character.
std::size_t middle_of(std::string_view text) {
  std::size_t best = 0;
  std::pair<int, std::ptrdiff_t> least_harm{3, 0};
  for (std::string_view rest = text; !rest.empty();) {
    const char32_t code = base::take_character(rest).code.value_or(' ');
    const std::ptrdiff_t before = std::ssize(text) - std::ssize(rest);
    const int within_word = category_of(code) <= UTF8PROC_CATEGORY_NO ? 2 : 1;
    const std::pair harm{code == ' ' ? 0 : within_word, std::abs(before - std::ssize(rest))};
    if (rest.empty() || harm >= least_harm) continue;
    least_harm = harm;
    best = before;
  }
  return best;
}

std::vector<Clause> read_in_parts(std::string_view text, const ClauseReader& read) {
  const auto give_up = std::chrono::steady_clock::now() + longest_reading;
  std::vector<Clause> clauses;
  for (std::vector parts{text}; !parts.empty();) {  // The next is last.
    const std::string_view part = base::trimmed(parts.back());
    parts.pop_back();
    Reading reading = read(part);
    const std::size_t middle = middle_of(part);
    const bool is_whole = middle == 0 || std::ranges::none_of(reading.clauses, may_be_cut_short);
    if (reading.failure.empty() && is_whole) {
      std::ranges::move(reading.clauses, std::back_inserter(clauses));
    } else if (middle > 0 && std::chrono::steady_clock::now() < give_up) {
      parts.insert(parts.end(), {part.substr(middle), part.substr(0, middle)});
    } else {
      throw Error(ErrorCode::internal,
                  "eSpeak NG cannot read \"" + base::printable(part) +
                      "\": " + (reading.failure.empty() ? "it takes too long" : reading.failure));
    }
  }
  return clauses;
}

}  // namespace

std::u32string phonemes_of(std::string_view sentence, const ClauseReader& read) {
  std::vector<Clause> clauses = read_in_parts(plain_text(sentence), read);
  std::erase_if(clauses, [](const Clause& clause) { return clause.phonemes.empty(); });

  std::u32string phonemes;
  for (const Clause& clause : clauses) {
    const bool is_last = &clause == &clauses.back();
    append_decomposed(clause.phonemes, phonemes);
    char32_t mark = closing_mark(clause.text);
    if (mark == U'…') mark = is_last ? '.' : ',';
    if (mark != 0) phonemes += mark;
    if (!is_last || mark == ',' || mark == ':' || mark == ';') phonemes += ' ';
  }
  return phonemes;
}

}  // namespace troupe::text
