#include "text/aloud/english/rules.hpp"
#include "text/aloud/english/spelling.hpp"
#include "text/aloud/units.hpp"
#include "text/normal_forms.hpp"

namespace troupe::text::english {
namespace {

std::string with_article(std::string_view noun) {
  const bool has_vowel = noun.find_first_of("aeio") == 0 || noun.starts_with("hour");
  return joined({has_vowel ? "an" : "a", noun});
}

/// "half", "thirds" or "hundredth".
std::string name_of_parts(std::int64_t count, std::int64_t below, const Region& region) {
  if (below == 2) return count == 1 ? "half" : "halves";
  std::string part = below == 4 ? "quarter" : region.ordinal(below);
  if (part.starts_with("one ")) part.erase(0, 4);
  return count == 1 ? part : part + 's';
}

/// What a fraction is a part of. Both are empty if that is not known.
struct Measure {
  std::string one;
  std::string many;
};

Measure measure_of(std::string_view noun, std::string_view symbol, const Region& region) {
  if (!noun.empty()) return {std::string(noun), std::string(noun) + (noun == "inch" ? "es" : "s")};
  const auto name_for = [&](std::string_view count) {
    const auto words = with_unit(count, symbol, region);
    return words ? words->substr(2) : "";
  };
  return {name_for("1"), name_for("2")};
}

struct Fraction {
  std::string_view whole;
  std::int64_t above;
  std::int64_t below;

  /// Others that are written with a slash are dates, scores or the like.
  bool is_usual() const {
    return above < below && (below <= 10 || below == 12 || below == 16 || below == 32 ||
                             below == 64 || below == 100);
  }
};

std::string fraction_in_words(const Fraction& fraction, const Measure& measure,
                              const Surroundings& place, const Region& region) {
  const std::string parts = name_of_parts(fraction.above, fraction.below, region);
  std::string counted = joined({region.cardinal(fraction.above), parts});
  const bool is_one = fraction.above == 1;
  const std::string some = is_one ? with_article(parts) : counted;
  if (!fraction.whole.empty()) {
    return joined({amount_in_words(fraction.whole, region), "and", some,
                   place.is_adjective() ? measure.one : measure.many});
  }
  if (measure.one.empty()) return counted;
  if (place.is_adjective()) return joined({is_one ? parts : counted, measure.one});
  return joined({parts == "half" ? parts : some + " of", with_article(measure.one)});
}

/// "1½" becomes "1 1⁄2", with the slash that only fractions have.
std::string with_fractions_in_digits(std::string_view text) {
  static const Pattern one_character("[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]+⁄");
  static const Pattern word(R"([\p{L}\p{N}]$)");
  return one_character.replace(text, [&](const Groups& found) {
    return (Surroundings(text, found[0]).follows(word) ? " " : "") + in_ordinary_letters(found[0]);
  });
}

}  // namespace

std::string with_fractions(std::string_view text, const Region& region) {
  static const Pattern scores(
      R"(\b(?i:(page|step|part|slide|question|day|week|round|episode|attempt))"
      R"(|scored?|rated|rating|got):? \d{1,3}\K/(?=\d{1,3}\b(?!/)))");
  static const Pattern half_before_article(number_start + R"((?<!\d |/)1[/⁄]2(?= an? ))");
  static const Pattern fractions(
      number_start +
      R"((?<!/)(?:(\d{1,3})[ -])?([1-9]\d?)([/⁄])([1-9]\d{0,2})(?:st|nd|rd|th)?s?+(?![/\d]|[.,]\d))"
      R"((?:(?! in\b) ?+(?:()" +
      measure_noun + R"()\b|()" + std::string(unit_pattern) + ")))?");
  std::string words = half_before_article.substitute(with_fractions_in_digits(text), "half");
  words = scores.replace(
      words, [](const Groups& found) { return found[1].empty() ? " out of " : " of "; });
  return fractions.replace(words, [&](const Groups& found) {
    const Fraction fraction{found[1], number_of(found[2]), number_of(found[4])};
    const bool has_plain_slash = found[3] == "/";
    if (has_plain_slash && !fraction.is_usual()) return std::string(found[0]);
    const Measure measure = measure_of(found[5], found[6], region);
    const std::string_view next_word = measure.one.empty() ? found[6] : "";
    const bool is_rating = has_plain_slash && fraction.below % 10 == 0 && fraction.above > 1 &&
                           measure.one.empty() && next_word != "of";
    if (is_rating) return joined({found[1], found[2], "out of", found[4], next_word});
    return joined({fraction_in_words(fraction, measure, {words, found[0]}, region), next_word});
  });
}

}  // namespace troupe::text::english
