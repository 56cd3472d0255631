#include "text/aloud/words.hpp"

#include "base/printable.hpp"
#include "text/aloud/characters.hpp"
#include "text/aloud/lexicon.hpp"
#include "text/aloud/spoken_english.hpp"
#include "troupe/error.hpp"

namespace troupe::text {

std::string written_out(std::string_view sentence, std::string_view language) {
  if (language.substr(0, language.find_first_of("-_")) != "en") return std::string(sentence);
  const bool is_american = language.ends_with("US") || language.ends_with("us");
  return spoken_english(sentence, is_american ? DateOrder::month_first : DateOrder::day_first);
}

std::string spoken_words(std::string_view sentence, std::string_view language,
                         const Lexicon& lexicon) {
  const auto said_for = [](std::string_view term, const Lexicon::value_type& entry) {
    if (!ipa_in(entry.second)) return entry.second;
    throw Error(ErrorCode::invalid_input, "this voice takes no IPA; in the lexicon, spell \"" +
                                              base::printable(term) + "\" as it sounds");
  };
  return written_out(replace_terms(plain_characters(sentence), lexicon, said_for), language);
}

}  // namespace troupe::text
