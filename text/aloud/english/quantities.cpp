#include <algorithm>
#include <array>
#include <optional>

#include "text/aloud/english/rules.hpp"
#include "text/aloud/english/spelling.hpp"
#include "text/aloud/units.hpp"
#include "text/normal_forms.hpp"

namespace troupe::text::english {
namespace {

/// Whether a quantity describes the noun after it, as in "a 5 km run", and so has no plural.
bool is_adjective(std::string_view text, std::string_view quantity) {
  static const Pattern article(R"((?<![^\s("“])(?:[Aa]n?|[Ee]ach|[Ee]very|[Tt]his) $)");
  static const Pattern noun("^[ -](?!" + small_word + R"()[\p{L}\p{Co}])");
  const Surroundings place(text, quantity);
  return place.follows(article) && place.precedes(noun);
}

struct Currency {
  std::string_view sign, code, one, many, one_part, parts;
};

constexpr std::array<Currency, 8> currencies{{{"$", "USD", "dollar", "dollars", "cent", "cents"},
                                              {"£", "GBP", "pound", "pounds", "penny", "pence"},
                                              {"€", "EUR", "euro", "euros", "cent", "cents"},
                                              {"¥", "JPY", "yen", "yen"},
                                              {"₹", "INR", "rupee", "rupees", "paisa", "paise"},
                                              {"₩", "KRW", "won", "won"},
                                              {"₽", "RUB", "ruble", "rubles", "kopeck", "kopecks"},
                                              {"¢", "", "cent", "cents"}}};

std::string_view size_in_words(std::string_view size) {
  constexpr std::array<std::string_view, 4> sizes{"thousand", "million", "billion", "trillion"};
  if (size.empty() || size.starts_with(' ')) return size.substr(size.empty() ? 0 : 1);
  return sizes.at(std::string_view("kKmMbBtT").find(size.front()) / 2);
}

std::string price_in_words(const Currency& currency, std::string_view number, std::string_view size,
                           bool is_singular, const Region& region) {
  const std::size_t point = std::min(number.size(), number.find('.'));
  const std::string_view whole = number.substr(0, point);
  const std::string_view decimals = number.substr(std::min(number.size(), point + 1));
  const std::string_view name =
      is_singular || (whole == "1" && size.empty() && decimals.size() <= 2) ? currency.one
                                                                            : currency.many;
  if (!size.empty() || decimals.size() > 2 || decimals.empty() || currency.parts.empty())
    return joined({amount_in_words(number, region), size_in_words(size), name});

  const std::int64_t parts = number_of(decimals) * (decimals.size() == 1 ? 10 : 1);
  std::string large = joined({amount_in_words(whole.empty() ? "0" : whole, region), name});
  std::string small = joined(
      {region.cardinal(parts), parts == 1 || is_singular ? currency.one_part : currency.parts});
  if (parts == 0) return large;
  return whole.empty() || whole == "0" ? small : joined({large, "and", small});
}

std::string with_prices(std::string_view text, const Region& region) {
  static const std::string sign = "[$£€¥₹₩₽¢]";
  static const std::string code = R"((?<!\p{L})(?:USD|GBP|EUR|JPY|INR|KRW|RUB)(?!\p{L}))";
  static const std::string size = R"(((?: (?:thousand|[mb]illion|trillion)|[kKmMbBT]|[bmt]n)\b)?)";
  static const Pattern sign_last(number_start + "(?<![$£€¥])(" + amount + ")" + size +
                                 "(?! \\$) ?(" + sign + "|" + code + R"()(?! ?\d|[\p{L}{(]))");
  static const Pattern prices(
      R"((?:\bUS(?=\$))?()" + sign + "|" + code + ") ?(" + amount + ")" + size +
      R"((?: (?:dollars?|euros?|pounds?|USD)\b)?(?:/(hour|hr|h|day|week|month|mo|year|yr|kg|lb|kWh|gal|l|L|person|user|night)\b)?)");
  const std::string words = sign_last.substitute(text, "$3$1$2");
  return prices.replace(words, [&](const Groups& found) {
    const Currency& currency = *std::ranges::find_if(currencies, [&](const Currency& each) {
      return each.sign == found[1] || each.code == found[1];
    });
    std::string price =
        price_in_words(currency, found[2], found[3], is_adjective(words, found[0]), region);
    if (!found[4].empty())
      price += " per " +
               with_unit("1", found[4], region).value_or("1 " + std::string(found[4])).substr(2);
    return Surroundings(words, found[0]).set_apart(price);
  });
}

std::string fraction_in_words(std::int64_t above, std::int64_t below, const Region& region) {
  std::string part = below == 2 ? "half" : below == 4 ? "quarter" : region.ordinal(below);
  if (part.starts_with("one ")) part.erase(0, 4);  // "Three hundredths".
  if (above != 1) part = below == 2 ? "halves" : part + 's';
  return joined({region.cardinal(above), part});
}

std::string with_article(std::string_view noun) {
  const bool has_vowel = noun.find_first_of("aeio") == 0 || noun.starts_with("hour");
  return joined({has_vowel ? "an" : "a", noun});
}

std::string with_fractions(std::string_view text, const Region& region) {
  static const Pattern one_character("[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]+⁄");
  static const Pattern scores(
      R"(\b(?i:(page|step|part|slide|question|day|week|round|episode|attempt)|scored?|rated|rating|got):? (\d{1,3})\K/(?=\d{1,3}\b(?!/)))");
  static const Pattern fractions(
      number_start +
      R"((?<!/)(?:(\d{1,3})[ -])?([1-9]\d?)([/⁄])([1-9]\d{0,2})(?:st|nd|rd|th)?s?+(?![/\d]|[.,]\d))"
      R"((?: ?+(?:(cup|teaspoon|tablespoon|inch|mile|pound|ounce|pint|gallon|acre|hour|second|turn)\b|()" +
      std::string(unit_pattern) + ")))?");
  std::string words = one_character.replace(text, [&](const Groups& found) {
    // "1½" is "1 1⁄2".
    const Surroundings place(text, found[0]);
    return (place.before.empty() || place.before.ends_with(' ') || place.before.ends_with('(')
                ? ""
                : " ") +
           in_ordinary_letters(found[0]);
  });
  words = scores.replace(
      words, [](const Groups& found) { return found[1].empty() ? " out of " : " of "; });
  return fractions.replace(words, [&](const Groups& found) {
    const std::int64_t above = number_of(found[2]);
    const std::int64_t below = number_of(found[4]);
    const bool is_word = found[6] == "in" && !found[0].ends_with(std::string(found[4]) + "in");
    const auto one_unit =
        found[6].empty() || is_word ? std::nullopt : with_unit("1", found[6], region);
    const std::string noun = one_unit ? one_unit->substr(2) : std::string(found[5]);
    const std::string_view rest = noun.empty() ? found[6] : "";

    const bool is_usual =
        below <= 10 || below == 12 || below == 16 || below == 32 || below == 64 || below == 100;
    if (found[3] == "/" && (above >= below || !is_usual)) return std::string(found[0]);
    if (below % 10 == 0 && above > 1 && found[3] == "/" && noun.empty() && rest != "of")
      return joined({found[1], found[2], "out of", found[4], rest});

    std::string fraction = fraction_in_words(above, below, region);
    if (!found[1].empty()) {
      if (above == 1) fraction = with_article(fraction.substr(4));
      const std::string plural = one_unit ? with_unit("2", found[6], region)->substr(2)
                                          : noun + (noun == "inch" ? "es" : "s");
      return joined({amount_in_words(found[1], region), "and", fraction,
                     noun.empty()                    ? rest
                     : is_adjective(words, found[0]) ? noun
                                                     : plural});
    }
    if (noun.empty()) return joined({fraction, rest});
    if (is_adjective(words, found[0]))
      return joined({above == 1 ? fraction.substr(4) : fraction, noun});
    if (above > 1) return joined({fraction, "of", with_article(noun)});
    return joined(
        {below == 2 ? "half" : with_article(fraction.substr(4)) + " of", with_article(noun)});
  });
}

/// The symbol that is meant, or none. Those of one letter, and "in", have other meanings.
std::string_view unit_meant(std::string_view number, bool is_attached, std::string_view symbol,
                            const Surroundings& place) {
  static const Pattern hours_before(R"(\dh ?$)");
  static const Pattern seconds_after(R"(^ ?\d\d?s\b)");
  static const Pattern time_before(
      R"(\b(?i:wait|timeout|interval|takes?|took|sleep)(?: is| of| for)?:? $)");
  static const Pattern length_after(
      R"(^ (?:tall|long|wide|high|deep|away|apart|above|below|from|by)\b)");
  static const Pattern counted("^ " + plural_noun);
  static const Pattern plural_number(R"(^ (?:of|and \d+s)\b)");
  static const Pattern age(
      R"((?:\b(?i:the|his|her|their|my|your|our|early|mid|late|low|high)[ -]|'|\ds(?: and|,| or) )$)");
  static const Pattern goes_on(R"(^\.(?:,| \p{Ll}))");
  if (symbol == "in") return is_attached || place.precedes(goes_on) ? symbol : "";
  if (symbol == "day" || symbol == "mo") return "";
  if (symbol == "m" && is_attached) {
    if (place.follows(hours_before) || place.precedes(seconds_after)) return "min";
    if (place.precedes(counted)) return "million";
    if (place.follows(time_before)) return "min";
    if (number.size() < 3 && !place.precedes(length_after)) return "";
  }
  if (symbol == "s" && is_attached && number.find('.') == std::string_view::npos) {
    // The 1990s and some 747s, but a timeout of 3600s.
    const bool is_decade = number.size() == 4 && number >= "1000" && number < "2100";
    const bool is_plural = is_decade || (number.size() > 2 && !number.ends_with('0')) ||
                           place.precedes(plural_number) || place.follows(age);
    if (is_plural) return "";
  }
  // Such as the "W" of "12 W Main Street", or the "L" of "3 L.A. teams".
  static const Pattern initial(R"(^(?:\.? \p{Lu}\p{Ll}|\.\p{L}|[-']\p{L}))");
  if (symbol.size() == 1 && symbol != "%" && !is_attached && place.precedes(initial)) return "";
  return symbol;
}

std::string with_measures(std::string_view text, const Region& region) {
  static const Pattern hours_and_minutes(number_start +
                                         R"((\d\d?h|\d\d?m(?=\d\d?s\b))(?=\d\d?[ms]))");
  static const Pattern measures(number_start + "(" + amount + ")([ -]?)(" +
                                std::string(unit_pattern) + R"()(\.(?=,| \p{Ll}))?)");
  const std::string words =
      hours_and_minutes.substitute(hours_and_minutes.substitute(text, "$1 "), "$1 ");
  return measures.replace(words, [&](const Groups& found) {
    const std::string_view number = found[1];
    const Surroundings place(words, {number.data(), found[3].data() + found[3].size()});
    const std::string_view symbol = unit_meant(number, found[2].empty(), found[3], place);
    if (symbol == "million" && found[3] == "m")
      return joined({amount_in_words(number, region), symbol});
    if (symbol == "bn" || (symbol == "M" && found[2].empty() && place.after.starts_with(' ')))
      return joined({amount_in_words(number, region), size_in_words(symbol)});
    const bool is_singular = found[2] == "-" || is_adjective(words, found[0]);
    const std::string_view count = is_singular ? "1" : number;
    const auto measure = with_unit(count, symbol, region);
    if (!measure) return std::string(found[0]);
    return amount_in_words(number, region) + measure->substr(count.size());
  });
}

}  // namespace

std::string with_quantities(std::string_view text, const Region& region) {
  return with_measures(with_fractions(with_prices(text, region), region), region);
}

}  // namespace troupe::text::english
