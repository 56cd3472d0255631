#include <vector>

#include "text/aloud/english/rules.hpp"
#include "text/aloud/english/spelling.hpp"
#include "text/aloud/units.hpp"
#include "text/normal_forms.hpp"

namespace troupe::text::english {
namespace {

/// What is written, and what is said for it, in which "$1" is the first group.
struct Rewrite {
  Rewrite(std::string_view written, std::string_view said) : written(written), said(said) {}

  Pattern written;
  std::string_view said;
};

std::vector<Rewrite> known_signs() {
  const std::string number_next = R"((?=[-−]?[$£€]?\.?\d))";
  const std::string open = R"((?<![^\s(\[=:,"“]))";
  return {
      {R"((?i)\b(copyright) (?:©|\(c\))|(?:©|\(c\)) (copyright)\b)", "$1$2"},
      {R"(©|\([Cc]\)(?= (?:19|20)\d\d))", " copyright "},
      {R"([®™]|(?<=\p{L})\((?:R|TM)\)(?![;(]))", ""},
      {R"(§§)", " sections "},
      {R"(§)", " section "},
      {R"(¶)", " paragraph "},
      {R"((?:№|(?<![\w&#])#(?=[1-9]\d*+\b)))", " number "},
      {R"(\b([CF])#(?!\w))", "$1 sharp"},
      {R"(\+\+(?<=\b[Cg]\+\+))", " plus plus "},
      {R"((?<= )&(?= )|(?<=\p{Ll})&(?=\p{Lu}))", " and "},
      {R"((?<= )@(?= ))", "at"},
      {R"(\b(and)/(or)\b)", "$1 $2"},
      {R"(\b(he|his|him)/(she|hers?)\b)", "$1 or $2"},
      {number_start + "(" + amount + R"()[eE]\+?(-?\d\d?))" + word_end, "$1 times 10^$2"},
      {R"((?<=\d)\^(?=-?\d))", " to the power of "},
      {R"((?<=\d) - (?=[\d. +*/×$£€-]{1,40}=)| − |(?<=\d)−)", " minus "},
      {R"((?<=\d) \* (?=\d)|(?<=\d)(?: ?[x×*] ?)(?=[\d. x×*]{1,20}=|10 to the power))", " times "},
      {R"((?<=[\d"])(?<!\b0)(?:x| x | ?× ?)(?=\d))", " by "},
      {number_start + "(" + amount + ")x" + word_end, "$1 times"},
      {"×", " times "},
      {R"((\d(?:st|nd|rd|th))[-–](?=\d++(?:st|nd|rd|th)\b))", "$1 to "},
      {R"((?<=\d)( ?[kc]?m)2\b)", "$1²"},
      {R"((?<=\d)( ?c?m)3\b)", "$1³"},
      // Spaces part thousands only if a group begins with 0, as a number of its own would not.
      {R"((?<=\d) (?=(?:\d{3} ){0,3}0\d\d\b(?![.:-]?\d)))", ","},
      {R"((?<=\d,0\d\d) (?=\d{3}\b(?![.:-]?\d)))", ","},
      {R"(÷|(?<=\d) / (?=\d))", " divided by "},
      {R"(±|\+/-)", " plus or minus "},
      {R"(≤|(?<!<)<=(?=[ \w]))", " less than or equal to "},
      {R"(≥|(?<![>=-])>=(?=[ \w]))", " greater than or equal to "},
      {R"(≠|!=(?=[ \w]))", " is not equal to "},
      {"≈", " approximately "},
      {open + "~ ?" + number_next, "about "},
      {open + "<(?: " + number_next + "|" + number_next + R"((?![^ ]*+(?<=>)|[^ ]*>)))",
       "less than "},
      {open + "> ?" + number_next, "greater than "},
      {R"((?<=\b\w )<(?= \w\b))", "less than"},
      {R"((?<=\b\w )>(?= \w\b))", "greater than"},
      {R"((?<= )==?(?= )|(?<=[\p{L}\d])==?(?=[-\p{L}\d]))", " equals "},
      {R"((?<= )\+(?= )|)" + open + R"(\+(?=\d)|(?<=\d)\+(?!\+))", " plus "},
      {R"(→|(?<= )->(?= ))", " to "},
      {open + R"([-−–](?=[$£€]?\.?\d))", "minus "},
      {number_start + R"((\d{1,2}):(\d{1,2})(?![:.]?\d))", "$1 to $2"},
      {number_start + R"((\d)['′] ?(\d\d?)(?:["″]|''))", "$1 foot $2"},
      {R"((?<=\d)″|\b([Aa]n? [\d.]++)\x22(?= \p{Ll}))", "$1 inch"},
      {R"((?<=\d)′)", " ft"}};
}

/// A raised digit after a word is more likely the mark of a footnote than a power.
std::string with_powers(std::string_view text, const Region& region) {
  static const Pattern raised(R"((\p{L}*+|\d|\))(⁻?[⁰¹²³⁴-⁹]++)(?!⁄))");
  static const Pattern lowered("[₀-₉]+");
  static const Pattern after_unit(R"(\d ?(?:\p{L}+/)?\p{L}+$)");
  const std::string words = raised.replace(text, [&](const Groups& found) {
    std::string base(found[1]);
    const bool is_unit =
        with_unit("1", found[0], region) && Surroundings(text, found[2]).follows(after_unit);
    if (is_unit) return std::string(found[0]);
    if (base.empty() || base.size() > 2) return base;
    if (found[2] == "¹" && base.size() == 2 && base.front() >= 'A') return base;
    if (found[2] == "²" || found[2] == "³")
      return base + (found[2] == "²" ? " squared " : " cubed ");
    return base + " to the power of " + in_ordinary_letters(found[2]) + ' ';
  });
  return lowered.replace(words, [](const Groups& found) { return in_ordinary_letters(found[0]); });
}

std::int64_t whole_part_of(std::string_view number) {
  return number_of(number.substr(0, number.find('.')));
}

std::string with_ranges(std::string_view text, const Region& region) {
  static const Pattern prices("([$£€¥])(" + amount +
                              R"()([kKMB]?) ?[-–] ?\1?(?=\d)(?![\d. +*/×$£€-]{1,40}=))");
  static const Pattern years(
      number_start +
      R"((?<!-)(1\d{3}|20\d\d)(?:[-/]| ?– ?| - |--)(?:(1\d{3}|20\d\d|\d\d)|(present)))"
      R"((?![.,:/-]?\w)(?! )" +
      plural_noun + R"((?<=bytes|words|pixels|meters|metres|feet|people)))");
  static const Pattern ranges(number_start + "(?<![-+/])(" + amount +
                              ")(%|°[CF]?)?(?:-| ?– ?|--)(?=(" + amount +
                              R"()(?![:/-]?\d|[-.]\d|_)))");
  std::string words = prices.replace(text, [](const Groups& found) {
    // "$5 to $10" is said as "five to ten dollars".
    return found[3].empty() && found[2].find('.') == std::string_view::npos
               ? joined({found[2], "to", found[1]})
               : std::string(found[1]).append(found[2]).append(found[3]).append(" to ").append(
                     found[1]);
  });
  words = years.replace(words, [&](const Groups& found) {
    const std::int64_t first = number_of(found[1]);
    const std::int64_t last = number_of(found[2]);
    if (!found[3].empty()) return joined({region.year(first), "to the present"});
    if (found[2].size() == 4 && first % 100 == 0 && last % 100 == 0 && first < 1600)
      return std::string(found[0]);
    if (found[2].size() == 4) return joined({region.year(first), "to", region.year(last)});
    return joined(
        {region.year(first), last > first % 100 ? "to" : "", pair_of_digits(last, region)});
  });
  return ranges.replace(words, [](const Groups& found) {
    // Only a score goes down, and only a code has a zero in front.
    const bool is_score =
        found[1].size() <= 3 && found[3].size() <= 3 && found[1].size() <= found[3].size() + 1;
    const bool is_code = found[3].size() > 1 && found[3][0] == '0' && found[3][1] != '.';
    const bool rises = whole_part_of(found[1]) <= whole_part_of(found[3]);
    if (is_score && (found[1] == found[3] || (found[1] == "24" && found[3] == "7")))
      return std::string(found[1]).append(found[2]).append(" ");
    if (is_code || !(is_score || rises)) return std::string(found[0]);
    return std::string(found[1]).append(found[2]).append(" to ");
  });
}

}  // namespace

std::string with_signs(std::string_view text, const Region& region) {
  static const std::vector<Rewrite> signs = known_signs();
  std::string words = with_ranges(with_powers(text, region), region);
  for (const auto& [written, said] : signs) words = written.substitute(words, said);
  return words;
}

}  // namespace troupe::text::english
