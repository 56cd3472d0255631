#include "speech/asr/keywords/list.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/ascii.hpp"
#include "base/printable.hpp"
#include "base/utf8.hpp"
#include "text/normal_forms.hpp"
#include "text/unicode.hpp"
#include "text/word_breaks.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {
namespace {

using Items = std::vector<std::string>;

/// What lies between any of the marks, where that is not blank.
Items items_between(std::u32string_view marks, std::string_view text) {
  Items items;
  std::string item;
  while (!text.empty()) {
    const auto [bytes, code] = base::take_character(text);
    const bool is_mark = code && marks.find(*code) != std::u32string_view::npos;
    if (!is_mark) item += bytes;
    if (!is_mark && !text.empty()) continue;
    if (!base::trimmed(item).empty()) items.emplace_back(base::trimmed(item));
    item.clear();
  }
  return items;
}

[[noreturn]] void refuse_keyword(std::string_view term, const std::string& why) {
  constexpr std::size_t bytes_shown = 40;
  throw Error(ErrorCode::invalid_input, "the keyword \"" +
                                            base::printable(term.substr(0, bytes_shown)) +
                                            (term.size() > bytes_shown ? "...\" " : "\" ") + why);
}

/// Also drops what cannot be seen, such as a byte-order mark or a soft hyphen.
std::string with_plain_spaces(std::string_view term) {
  std::string plain;
  bool follows_space = false;
  for (std::string_view rest = term; !rest.empty();) {
    const auto [bytes, code] = base::take_character(rest);
    if (!code || *code == 0) refuse_keyword(term, "is not text in UTF-8");
    if (std::u32string_view(U"\uFEFF\u00AD\u200B").find(*code) != std::u32string_view::npos)
      continue;
    if (base::steers_terminal(*code) || text::category_of(*code) == UTF8PROC_CATEGORY_ZS) {
      follows_space = !plain.empty();
    } else {
      plain.append(follows_space ? " " : "").append(bytes);
      follows_space = false;
    }
  }
  return plain;
}

/// "3. " or "3) ", if the line starts so.
std::string_view number_at_start(std::string_view line) {
  const std::size_t digits = std::min(line.size(), line.find_first_not_of("0123456789"));
  const std::string_view mark = line.substr(digits, 2);
  return digits > 0 && (mark == ". " || mark == ") ") ? line.substr(0, digits + 2) : "";
}

bool is_heading(std::string_view line) {
  const std::size_t marks = line.find_first_not_of('#');
  return marks > 0 && marks != std::string_view::npos && line[marks] == ' ';
}

std::string without_list_marks(std::string_view line, bool is_numbered) {
  if (is_numbered) line.remove_prefix(number_at_start(line).size());
  for (const std::string_view bullet : {"-", "*", "+", "•", "–"}) {
    if (line.starts_with(bullet) && line.find_first_of(" \t") == bullet.size())
      line.remove_prefix(bullet.size());
  }
  line = base::trimmed(line.substr(0, line.find_last_not_of(",;") + 1));
  using Pair = std::pair<std::string_view, std::string_view>;
  for (const auto& [open, close] : {Pair{"**", "**"}, {"`", "`"}, {"\"", "\""}, {"“", "”"}}) {
    if (line.starts_with(open) && line.ends_with(close) &&
        line.find(close, open.size()) == line.size() - close.size())
      line = line.substr(open.size(), line.size() - open.size() - close.size());
  }
  return std::string(line);
}

/// Prose has longer clauses than these, and sentences that end.
bool are_listed_terms(const Items& items) {
  constexpr std::size_t least_items = 10;
  constexpr std::ptrdiff_t most_words = 3;
  constexpr std::size_t most_unspaced_bytes = 24;
  const auto is_clause = [](const std::string& item) {
    const auto spaces = std::ranges::count(item, ' ');
    return spaces >= most_words || (spaces == 0 && item.size() > most_unspaced_bytes) ||
           items_between(U"?!。？！", item + "-").size() > 1 ||
           item.find(". ") != std::string::npos;
  };
  return items.size() >= least_items &&
         std::ranges::count_if(items, is_clause) <= std::ssize(items) / 10;
}

/// Prose of this length has punctuation, or else many words that are short or come twice.
bool are_listed_words(const Items& words) {
  constexpr std::size_t least_words = 10;
  std::set<std::string_view> long_words;
  for (const std::string& word : words) {
    if (base::count_characters(word) > 3) long_words.insert(word);
  }
  return words.size() >= least_words && 10 * long_words.size() >= 9 * words.size();
}

}  // namespace

std::vector<std::string> keywords_in_lines(std::string_view text) {
  Items lines = items_between(U"\r\n", text);
  std::erase_if(lines, is_heading);
  // A term may start with a number, as "1. FC Köln" does, but in a numbered list most lines do.
  const auto numbered =
      std::ranges::count_if(lines, [](const auto& line) { return !number_at_start(line).empty(); });
  for (std::string& line : lines)
    line = without_list_marks(line, numbered > 1 && 2 * numbered > std::ssize(lines));
  return lines;
}

std::vector<std::string> checked_keywords(const std::vector<std::string>& terms) {
  if (terms.size() > TranscriptionOptions::most_keywords) {
    throw Error(ErrorCode::invalid_input, "there are " + std::to_string(terms.size()) +
                                              " keywords, but the most is " +
                                              std::to_string(TranscriptionOptions::most_keywords));
  }
  std::vector<std::string> checked;
  for (const std::string& given : terms) {
    std::string term = text::composed(with_plain_spaces(given));
    if (term.size() > TranscriptionOptions::longest_keyword) {
      refuse_keyword(term, "is longer than " +
                               std::to_string(TranscriptionOptions::longest_keyword) +
                               " bytes; give each term on its own");
    }
    if (std::ranges::any_of(base::code_points(term), text::is_letter_or_digit))
      checked.push_back(std::move(term));
  }
  return checked;
}

std::vector<std::string> keywords_listed_in(std::string_view prompt) {
  prompt = base::trimmed(prompt);
  if (prompt.ends_with('.')) prompt.remove_suffix(1);
  // A label such as "Glossary:" may come first.
  const std::size_t first_mark = prompt.find_first_of(":,;\r\n");
  if (first_mark != std::string_view::npos && prompt[first_mark] == ':')
    prompt.remove_prefix(first_mark + 1);
  Items items = items_between(U",;\r\n，、；", prompt);
  if (items.size() == 1) {
    items = items_between(U" \t", prompt);
    if (prompt.find_first_of(".?!") != std::string_view::npos || !are_listed_words(items))
      return {};
  }
  const auto fits = [](const std::string& item) {
    return item.size() <= TranscriptionOptions::longest_keyword;
  };
  return are_listed_terms(items) && std::ranges::all_of(items, fits) ? items : Items();
}

}  // namespace troupe::speech
