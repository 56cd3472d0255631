#include "text/aloud/words.hpp"

#include "base/printable.hpp"
#include "text/aloud/characters.hpp"
#include "text/aloud/english/rules.hpp"
#include "text/aloud/lexicon.hpp"
#include "text/aloud/other_languages.hpp"
#include "text/pattern.hpp"
#include "troupe/error.hpp"

namespace troupe::text {
namespace {

std::string with_single_spaces(std::string_view text) {
  static const Pattern needless(R"((?<![^(\[])\s++|\s(?=[\s)\]]|[,.;:!?](?!\S)|$))");
  return needless.substitute(text, "");
}

/// Each step takes the forms that a later one would misread: a date is no range, and a price no
/// year.
std::string in_english(std::string_view sentence, const Region& region) {
  std::string text = english::with_abbreviations(sentence);
  for (const auto step : {english::with_roman_numerals, english::with_dates, english::with_times,
                          english::with_codes, english::with_signs, english::with_prices,
                          english::with_fractions, english::with_measures, english::with_numbers})
    text = step(text, region);
  return text;
}

}  // namespace

std::string written_out(std::string_view sentence, std::string_view language) {
  const Region& region = Region::of(language);
  return with_single_spaces(region.is_english() ? in_english(sentence, region)
                                                : with_local_names(sentence, region));
}

std::string spoken_words(std::string_view sentence, std::string_view language,
                         const Lexicon& lexicon) {
  const auto said_for = [](std::string_view term, const Lexicon::value_type& entry) {
    if (!ipa_in(entry.second)) return entry.second;
    throw Error(ErrorCode::invalid_input, "this voice takes no IPA; in the lexicon, spell \"" +
                                              base::printable(term) + "\" as it sounds");
  };
  const std::string text =
      written_out(replace_terms(plain_characters(sentence), lexicon, said_for), language);
  return with_single_spaces(with_local_numbers(text, Region::of(language)));
}

}  // namespace troupe::text
