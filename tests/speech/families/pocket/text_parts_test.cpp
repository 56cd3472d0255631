#include "speech/families/pocket/text_parts.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/speech/families/pocket/small_pocket.hpp"
#include "text/pattern.hpp"

namespace troupe::speech {
namespace {

/// Each part as the model gets it, with _ for a space.
std::vector<std::string> written_parts(std::string_view sentence,
                                       const PocketTextRules& rules = {}) {
  static const text::UnigramTokenizer tokenizer(
      text::read_unigram_model(test::SmallPocket().tokenizer()));
  std::vector<std::string> texts;
  for (const TextPart& part : parts_of_sentence(sentence, rules, tokenizer)) {
    BOOST_TEST(std::ssize(part.tokens) <= most_part_tokens);
    std::string bytes;
    for (const int token : part.tokens) bytes += static_cast<char>(token - 1);
    texts.push_back(text::Pattern("▁").replace(bytes, [](const auto&) { return "_"; }));
  }
  return texts;
}

using Texts = std::vector<std::string>;

BOOST_AUTO_TEST_CASE(a_part_starts_with_a_capital_and_ends_with_a_stop) {
  BOOST_TEST(written_parts(" élan\t vital ") == Texts{"Élan_vital."});
  BOOST_TEST(written_parts("he said \"no,\"") == Texts{"He_said_\"no.\""});
  BOOST_TEST(written_parts("(Why?)") == Texts{"(Why?)"});
  BOOST_TEST(written_parts("«Oui?», dit-il", {{{U'«', ""}, {U'»', ""}}}) == Texts{"Oui?_dit-il."});
  BOOST_TEST(written_parts("... — !").empty());
}

BOOST_AUTO_TEST_CASE(a_long_sentence_is_cut_at_a_comma_before_a_space) {
  BOOST_TEST(written_parts("First of all, something rather longer follows on") ==
             (Texts{"First_of_all.", "Something_rather_longer_follows_on."}));
  BOOST_TEST(written_parts("So, something that is rather longer follows on") ==
             (Texts{"So,_something_that_is.", "Rather_longer_follows_on."}));
}

BOOST_AUTO_TEST_CASE(no_letter_is_lost_however_a_text_is_cut) {
  constexpr std::array<std::string_view, 10> pieces{"x", "xxxxxxxxxxxx", "語", " ", " ", ", ",
                                                    "—", "\"",           "?",  "…"};
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    std::string sentence;
    const std::size_t kinds = 1 + random() % pieces.size();
    for (auto left = random() % 200; left > 0; --left) sentence += pieces.at(random() % kinds);
    const auto letters = [](const std::string& text) {
      return std::ranges::count_if(
          text, [](char byte) { return byte == 'x' || byte == 'X' || byte == "語"[0]; });
    };
    std::string joined;
    for (const std::string& part : written_parts(sentence)) joined += part;
    BOOST_TEST(letters(joined) == letters(sentence));
  }
}

}  // namespace
}  // namespace troupe::speech
