#include <algorithm>
#include <array>

#include "text/aloud/english/rules.hpp"
#include "text/aloud/english/spelling.hpp"
#include "text/aloud/units.hpp"

namespace troupe::text::english {
namespace {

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

}  // namespace

std::string with_prices(std::string_view text, const Region& region) {
  static const std::string sign = "[$£€¥₹₩₽¢]";
  static const std::string code = R"((?<!\p{L})(?:USD|GBP|EUR|JPY|INR|KRW|RUB)(?!\p{L}))";
  static const std::string size = R"(((?: (?:thousand|[mb]illion|trillion)|[kKmMbBT]|[bmt]n)\b)?)";
  static const Pattern sign_last(number_start + "(?<![$£€¥])(" + amount + ")" + size +
                                 "(?! \\$) ?(" + sign + "|" + code + R"()(?! ?\d|[\p{L}{(]))");
  static const Pattern prices(
      R"((?:\bUS(?=\$))?()" + sign + "|" + code + ") ?(" + amount + ")" + size +
      R"((?: (?:dollars?|euros?|pounds?|USD)\b)?)"
      R"((?:/(hour|hr|h|day|week|month|mo|year|yr|kg|lb|kWh|gal|l|L|person|user|night)\b)?)");
  const std::string words = sign_last.substitute(text, "$3$1$2");
  return prices.replace(words, [&](const Groups& found) {
    const Currency& currency = *std::ranges::find_if(currencies, [&](const Currency& each) {
      return each.sign == found[1] || each.code == found[1];
    });
    std::string price = price_in_words(currency, found[2], found[3],
                                       Surroundings(words, found[0]).is_adjective(), region);
    if (!found[4].empty())
      price += " per " +
               with_unit("1", found[4], region).value_or("1 " + std::string(found[4])).substr(2);
    return Surroundings(words, found[0]).set_apart(price);
  });
}

}  // namespace troupe::text::english
