#include "text/aloud/lexicon.hpp"

#include <utf8proc.h>

#include <algorithm>

#include "base/ascii.hpp"
#include "base/printable.hpp"
#include "base/utf8.hpp"
#include "text/aloud/characters.hpp"
#include "text/pattern.hpp"
#include "text/text_file.hpp"
#include "text/unicode.hpp"
#include "text/word_breaks.hpp"
#include "troupe/error.hpp"

namespace troupe::text {
namespace {

constexpr std::string_view lexicon_file_version = "1";

/// In scripts without spaces, a term may begin and end at any character.
bool is_within_word(char32_t before, char32_t after) {
  const auto is_part = [](char32_t code) {
    return category_of(code) <= UTF8PROC_CATEGORY_NO && !is_unspaced(code);
  };
  return is_part(before) && is_part(after);
}

struct Term {
  std::size_t bytes = 0;
  const Lexicon::value_type* entry = nullptr;
};

/// The longest term that `text` begins with, as it is or in lower case.
Term term_at(std::string_view text, const Lexicon& lexicon, bool in_lower_case) {
  Term longest;
  std::string start;
  for (std::string_view rest = text; !rest.empty();) {
    const char32_t code = base::take_character(rest).code.value_or(' ');
    const auto lower = static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(code)));
    start += to_utf8(std::u32string(1, in_lower_case ? lower : code));
    const auto entry = lexicon.lower_bound(start);
    if (entry == lexicon.end() || !entry->first.starts_with(start)) break;
    const char32_t next = rest.empty() ? ' ' : base::first_character(rest).code.value_or(' ');
    if (entry->first == start && !is_within_word(code, next))
      longest = {text.size() - rest.size(), &*entry};
  }
  return longest;
}

/// With single spaces, as a sentence has them.
std::string plain_entry_text(std::string_view text) {
  static const Pattern blanks(R"(\s+)");
  return std::string(
      base::trimmed(blanks.replace(plain_characters(text), [](const auto&) { return " "; })));
}

/// Returns the problem, if there is one.
std::string add_entry(std::string_view written, std::string_view spoken, Lexicon& lexicon) {
  if (std::max(written.size(), spoken.size()) > longest_lexicon_text)
    return "a term, or what is said for it, is longer than 200 bytes";
  if (lexicon.size() == most_lexicon_entries) return "there are over 100,000 entries";
  const std::string term = plain_entry_text(written);
  const std::string said = plain_entry_text(spoken);
  if (term.empty()) return "a term is empty";
  const std::string quoted = '"' + base::printable(term) + '"';
  if (base::trimmed(ipa_in(said).value_or(said)).empty()) return "nothing is said for " + quoted;
  if (!ipa_in(said) && (said.starts_with('/') || said.ends_with('/')))
    return "the IPA for " + quoted + " needs a slash at each end";
  if (lexicon.try_emplace(term, said).first->second != said)
    return quoted + " has two different entries";
  return {};
}

/// A spreadsheet saves its two columns with a tab between them, and may add empty ones.
std::string add_line(std::string_view line, Lexicon& lexicon) {
  static const Pattern version(R"((?i)^#\s*version:?\s+(\d+)$)");
  static const Pattern entry(R"(^(?|(.+?)\s+=\s+(.*)|([^\t]+)\t+([^\t]+)|([^\t=]+)=(.*))$)");
  if (const auto found = version.find(line); !found.empty() && found[1] != lexicon_file_version)
    return "this release reads only version 1 of the format";
  // "#1 = number one" is an entry.
  if (line.empty() || line == "#" || line.starts_with("# ") || line.starts_with("##")) return {};
  if (line.size() > 4 * longest_lexicon_text) return "it is longer than 800 bytes";
  const auto found = entry.find(line);
  if (!found.empty()) return add_entry(base::trimmed(found[1]), base::trimmed(found[2]), lexicon);
  return line.starts_with('#') ? "" : "it must be `term = what is said`";
}

}  // namespace

Lexicon checked_lexicon(const Lexicon& lexicon) {
  Lexicon checked;
  for (const auto& [term, said] : lexicon) {
    if (const std::string problem = add_entry(term, said, checked); !problem.empty())
      throw Error(ErrorCode::invalid_input, "in the lexicon, " + problem);
  }
  return checked;
}

std::optional<std::string_view> ipa_in(std::string_view said) {
  if (said.size() < 2 || !said.starts_with('/') || !said.ends_with('/')) return std::nullopt;
  return said.substr(1, said.size() - 2);
}

std::string replace_terms(
    std::string_view text, const Lexicon& lexicon,
    const std::function<std::string(std::string_view, const Lexicon::value_type&)>& replacement) {
  if (lexicon.empty()) return std::string(text);
  std::string result;
  for (char32_t before = ' '; !text.empty();) {
    const base::Character first = base::first_character(text);
    Term term;
    if (!is_within_word(before, first.code.value_or(' '))) {
      term = std::max(term_at(text, lexicon, false), term_at(text, lexicon, true),
                      [](const Term& one, const Term& other) { return one.bytes < other.bytes; });
    }
    const std::string_view taken = term.entry != nullptr ? text.substr(0, term.bytes) : first.bytes;
    result += term.entry != nullptr ? replacement(taken, *term.entry) : std::string(taken);
    for (std::string_view rest = taken; !rest.empty();)
      before = base::take_character(rest).code.value_or(' ');
    text.remove_prefix(taken.size());
  }
  return result;
}

Lexicon entries_used_in(std::string_view text, const Lexicon& lexicon) {
  Lexicon used;
  replace_terms(text, lexicon, [&](std::string_view, const Lexicon::value_type& entry) {
    used.insert(entry);
    return "";
  });
  return used;
}

}  // namespace troupe::text

troupe::Lexicon troupe::parse_lexicon(std::string_view bytes, const std::string& name) {
  const std::string lines = text::plain_characters(text::decode_text_file(bytes, name));
  Lexicon lexicon;
  std::string_view rest = lines;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string problem =
        text::add_line(base::trimmed(base::take_until(rest, '\n')), lexicon);
    if (!problem.empty()) {
      throw Error(ErrorCode::invalid_input,
                  (name + ": line " + std::to_string(number)).append(": ").append(problem));
    }
  }
  return lexicon;
}
