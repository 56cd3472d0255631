#include "text/aloud/html.hpp"

#include <utf8proc.h>

#include <charconv>
#include <map>

#include "text/aloud/characters.hpp"
#include "text/pattern.hpp"
#include "text/unicode.hpp"

namespace troupe::text {
namespace {

/// For "amp", "eacute" or "#233". md4c's own table is in its HTML renderer, and is not exported.
std::string text_of_entity(std::string_view name) {
  static const std::map<std::string_view, std::string_view> signs{
      {"amp", "&"},    {"lt", "<"},     {"gt", ">"},     {"apos", "'"},  {"quot", "\""},
      {"lsquo", "‘"},  {"rsquo", "'"},  {"ldquo", "“"},  {"rdquo", "”"}, {"ndash", "–"},
      {"mdash", "—"},  {"hellip", "…"}, {"copy", "©"},   {"deg", "°"},   {"times", "×"},
      {"plusmn", "±"}, {"minus", "−"},  {"le", "≤"},     {"ge", "≥"},    {"sect", "§"},
      {"euro", "€"},   {"pound", "£"},  {"yen", "¥"},    {"cent", "¢"},  {"micro", "µ"},
      {"frac12", "½"}, {"frac14", "¼"}, {"frac34", "¾"}, {"sup2", "²"},  {"szlig", "ß"},
      {"aelig", "æ"},  {"oelig", "œ"},  {"oslash", "ø"}, {"shy", ""}};
  static const std::map<std::string_view, std::string_view> accents{
      {"grave", "\u0300"}, {"acute", "\u0301"}, {"circ", "\u0302"},  {"tilde", "\u0303"},
      {"uml", "\u0308"},   {"ring", "\u030A"},  {"caron", "\u030C"}, {"cedil", "\u0327"}};
  if (const auto sign = signs.find(name); sign != signs.end()) return std::string(sign->second);
  if (const auto accent = accents.find(name.substr(1)); accent != accents.end())
    return plain_characters(name.front() + std::string(accent->second));
  static const Pattern greek_letter(
      "(?i)^(?:alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|omicron|pi"
      "|rho|sigma|tau|upsilon|phi|chi|psi|omega)$");
  if (!name.starts_with('#')) return greek_letter.find(name).empty() ? " " : std::string(name);
  const bool is_hex = name.starts_with("#x") || name.starts_with("#X");
  utf8proc_int32_t code = 0;
  std::from_chars(name.data() + (is_hex ? 2 : 1), name.data() + name.size(), code,
                  is_hex ? 16 : 10);
  if (code < ' ' || !utf8proc_codepoint_valid(code)) return " ";
  return plain_characters(to_utf8(std::u32string(1, code)));
}

/// One that is never closed stays, so that a stray "<!--" does not silence the rest of a book.
std::string without_parts(std::string_view html, std::string_view opening,
                          std::string_view closing) {
  std::string shown;
  for (std::size_t start = html.find(opening); start != std::string_view::npos;
       start = html.find(opening)) {
    const std::size_t end = html.find(closing, start);
    if (end == std::string_view::npos) break;
    shown += html.substr(0, start);
    html.remove_prefix(end + closing.size());
  }
  return shown.append(html);
}

}  // namespace

std::string words_of_html(std::string_view html) {
  static const Pattern markup(
      R"((?i)<!doctype [^<>]{1,200}>|</?(?:(p|div|br|hr|h[1-6]|ul|ol|li|dl|dt|dd|table|tr|blockquote|pre|details|summary)"
      R"(|center|figure|figcaption|html|head|title|body|section|article|main|nav|header|footer|aside)"
      R"()|(t[dh])|a|b|i|u|s|em|strong|span|img|sub|sup|kbd|tt|small|mark)"
      R"(|del|ins|abbr|font|picture|thead|tbody|code|(?:source|meta|link)(?=\s+\w+=)))"
      R"((?:\s+[\w-]+=[^<>]{0,4000}+|\s+open)?\s*/?>|&(#?\w{2,31}|#\d);|(\n))");
  std::string shown = without_parts(html, "<!--", "-->");
  shown = without_parts(shown, "<head>", "</head>");
  shown = without_parts(without_parts(shown, "<script", "</script>"), "<style", "</style>");
  return markup.replace(shown, [](const Pattern::Groups& found) -> std::string {
    if (!found[3].empty()) return text_of_entity(found[3]);
    static const Pattern section(R"((?i)^<h[1-6r])");
    if (!found[1].empty())
      return section.find(found[0]).empty() ? "\n" : '\n' + std::string(section_mark) + '\n';
    return found[2].empty() && found[4].empty() ? "" : " ";
  });
}

}  // namespace troupe::text
