#include "text/aloud/characters.hpp"

#include "text/normal_forms.hpp"
#include "text/pattern.hpp"
#include "text/utf8.hpp"

namespace troupe::text {

std::string plain_characters(std::string_view bytes) {
  static const Pattern unseen(
      // A terminal's colours and movements, its titles and links, and its shorter codes;
      R"((?:\e\[|\x{9B})[0-?]{0,64}+[ -/]{0,4}+[@-~]|\e\][^\a\e\n]{0,4000}+(?:\a|\e\\))"
      R"(|\e[ -/]{0,4}+[0-~])"
      // a character that is struck over, as a manual page's bold and underlined letters are;
      R"(|.\x08)"
      // a space that cannot break between a number's thousands;
      R"(|(?<=\d)[\x{A0}\x{2009}\x{202F}](?=\d{3}(?!\d)))"
      // soft hyphens, marks of direction and the like. The joiners, which Persian and the Indian
      // scripts need, stay unless they are beside a Latin letter.
      R"(|(?![\x{200B}-\x{200D}])[\p{Cf}\p{Co}\x{FE00}-\x{FE0F}])"
      R"(|(?<=[A-Za-z])[\x{200B}-\x{200D}]|[\x{200C}\x{200D}](?=[A-Za-z]))");
  static const Pattern variants(
      R"((\r\n?|[\x0B\f\x{85}\x{2028}\x{2029}])|((?![\t\n ])[\p{Cc}\p{Zs}\x{200B}\x{FFFD}]))"
      R"(|((?<=[\p{L}\p{N}])[’ʼ](?=\p{L}))|([‐‑‒])|([\x{FB00}-\x{FDFF}\x{FE70}-\x{FEFC}Ĳĳſ℃℉\x{212A})"
      R"(\x{2460}-\x{2473}\x{24B6}-\x{24EA}\x{3380}-\x{33DF}\x{FF04}-\x{FF06}\x{FF0B}\x{FF0D}\x{FF0F}-\x{FF19})"
      R"(\x{FF20}-\x{FF3A}\x{FF41}-\x{FF5A}\x{FF66}-\x{FF9F}\x{FFE0}-\x{FFE6}\x{1D400}-\x{1D7FF}]))");
  const std::string seen = unseen.replace(valid_utf8(bytes), [](const auto&) { return ""; });
  return composed(variants.replace(seen, [](const Pattern::Groups& found) -> std::string {
    if (!found[1].empty()) return "\n";
    if (!found[2].empty()) return " ";
    if (!found[3].empty()) return "'";
    return found[4].empty() ? in_ordinary_letters(found[5]) : "-";
  }));
}

}  // namespace troupe::text
