#include "text/aloud/english/rules.hpp"
#include "text/aloud/english/spelling.hpp"
#include "text/aloud/units.hpp"

namespace troupe::text::english {
namespace {

/// For "5m": minutes, millions or metres. In doubt it is none.
std::string_view meaning_of_m(std::string_view number, const Surroundings& place) {
  static const Pattern time_before(
      R"((?:\dh ?|\b(?i:wait|timeout|interval|takes?|took|sleep)(?: is| of| for)?:? )$)");
  static const Pattern seconds_after(R"(^ ?\d\d?s\b)");
  static const Pattern counted("^ " + plural_noun);
  static const Pattern length_after(
      R"(^ (?:tall|long|wide|high|deep|away|apart|above|below|from|by)\b)");
  if (place.precedes(counted)) return "M";
  if (place.follows(time_before) || place.precedes(seconds_after)) return "min";
  return number.size() > 2 || place.precedes(length_after) ? "m" : "";
}

/// The "s" of the 1990s or of some 747s, but not that of a timeout of 3600s.
bool is_plural_ending(std::string_view number, const Surroundings& place) {
  static const Pattern plural_after(R"(^ (?:of|and \d+s)\b)");
  static const Pattern plural_before(
      R"((?:\b(?i:the|his|her|their|my|your|our|early|mid|late|low|high)[ -])"
      R"(|'|\p{L}-|\ds(?: and|,| or) )$)");
  if (number.find('.') != std::string_view::npos) return false;
  const bool is_decade = number.size() == 4 && number >= "1000" && number < "2100";
  return is_decade || (number.size() > 2 && !number.ends_with('0')) ||
         place.precedes(plural_after) || place.follows(plural_before);
}

/// The symbol that is meant, or none. Those of one letter, and "in", have other meanings.
std::string_view unit_meant(std::string_view number, bool is_attached, std::string_view symbol,
                            const Surroundings& place) {
  static const Pattern goes_on(R"(^\.(?:,| \p{Ll}))");
  // Such as the "W" of "12 W Main Street", or the "L" of "3 L.A. teams".
  static const Pattern initial(R"(^(?:\.? \p{Lu}\p{Ll}|\.\p{L}|[-']\p{L}))");
  if (symbol == "day" || symbol == "mo") return "";
  if (is_attached) {
    if (symbol == "m") return meaning_of_m(number, place);
    return symbol == "s" && is_plural_ending(number, place) ? "" : symbol;
  }
  if (symbol == "in") return place.precedes(goes_on) ? symbol : "";
  return symbol == "M" || (symbol.size() == 1 && symbol != "%" && place.precedes(initial)) ? ""
                                                                                           : symbol;
}

}  // namespace

std::string with_measures(std::string_view text, const Region& region) {
  static const Pattern next_part_of_time(
      R"((?:(?<![\w.])\d\d?h|(?<![\w.]|h )\d\d?m|(?<=\dh)\d\d?m)(?=\d\d?[ms](?![a-z])))");
  static const Pattern measures(number_start + "(" + amount + ")([ -]?)(" +
                                std::string(unit_pattern) + R"()(\.(?=,| \p{Ll}))?)");
  const std::string words = next_part_of_time.substitute(text, "$0 ");
  return measures.replace(words, [&](const Groups& found) {
    const std::string_view number = found[1];
    const Surroundings place(words, found[0].substr(0, found[0].size() - found[4].size()));
    const std::string_view symbol = unit_meant(number, found[2].empty(), found[3], place);
    if (symbol == "bn" || (symbol == "M" && place.after.starts_with(' ')))
      return joined({amount_in_words(number, region), symbol == "M" ? "million" : "billion"});
    const bool is_singular = found[2] == "-" || Surroundings(words, found[0]).is_adjective();
    const std::string_view count = is_singular ? "1" : number;
    const auto measure = with_unit(count, symbol, region);
    if (!measure) return std::string(found[0]);
    return amount_in_words(number, region) + measure->substr(count.size());
  });
}

}  // namespace troupe::text::english
