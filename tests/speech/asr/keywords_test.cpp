#include <boost/test/unit_test.hpp>
#include <cmath>
#include <map>

#include "base/ascii.hpp"
#include "speech/asr/keywords/list.hpp"
#include "speech/asr/keywords/respelling.hpp"
#include "speech/asr/keywords/search.hpp"
#include "speech/asr/options.hpp"

namespace troupe::speech {
namespace {

using Terms = std::vector<std::string>;

/// Its words are parted by "|", and each lasts a second.
std::vector<DecodedWord> respelt_words(std::string_view heard, const Terms& terms) {
  std::vector<DecodedWord> words;
  for (double time = 0; !heard.empty(); ++time) {
    DecodedWord& decoded = words.emplace_back();
    decoded.word = {std::string(base::take_until(heard, '|')), time, time + 1, 0.5F};
    decoded.tokens.resize(1);
  }
  respell(words, KeywordTree(checked_keywords(terms)));
  return words;
}

std::string respelt(std::string_view heard, const Terms& terms) {
  std::string text;
  for (const DecodedWord& decoded : respelt_words(heard, terms))
    text.append(text.empty() ? "" : "|").append(decoded.word.text);
  return text;
}

/// For each text so far, the tokens that may follow, with the likeliest first. "" ends the text.
using ScriptedDecoder = std::map<std::string, std::vector<std::pair<std::string, float>>>;

std::string searched(const ScriptedDecoder& decoder, const Terms& terms) {
  text::TokenTable table;
  std::map<std::string, int> ids;
  for (const auto& [text, next] : decoder) {
    for (const auto& [piece, logprob] : next) {
      if (ids.emplace(piece, table.count()).second) table.set(table.count(), piece);
    }
  }
  const auto guesses_after = [&](const std::string& text) {
    std::vector<Guess> guesses;
    if (!decoder.contains(text)) return guesses;
    for (const auto& [piece, logprob] : decoder.at(text)) guesses.push_back({ids[piece], logprob});
    return guesses;
  };
  const KeywordTree tree(terms);
  KeywordSearch search(tree, table);
  std::string text;
  std::vector<std::size_t> places;
  while (places.empty() || places.back() < text.size()) {
    places.push_back(text.size());
    search.add_step(guesses_after(text));
    text += decoder.at(text).front().first;
  }
  const auto text_of = [&](const std::vector<int>& detours) {
    std::string own;
    for (const int id : detours) own += table.text(search.detour(id).token);
    return own;
  };
  search.begin();
  for (auto open = search.next_detours(4); !open.empty(); open = search.next_detours(4)) {
    for (const int id : open) {
      const std::string before = text.substr(0, places[search.detour(id).fork]);
      search.hear(id, guesses_after(before + text_of(search.way_to(id))));
    }
  }
  for (const auto& [begin, end, detours, logprob] : search.replacements())
    text.replace(places[begin], places[end] - places[begin], text_of(detours));
  return text;
}

/// It writes " Hilston is". Its other token for the name's start has that log-probability.
ScriptedDecoder unsure_of_a_name(float logprob) {
  return {{"", {{" Hil", -0.1F}, {" Hel", logprob}}},
          {" Hil", {{"ston", 0}}},
          {" Hilston", {{" is", 0}}},
          {" Hilston is", {{"", 0}}},
          {" Hel", {{"ston", -0.1F}}},
          {" Helston", {{" is", -0.3F}, {"e", -1}}},
          {" Helstone", {{" is", -0.1F}}}};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(keywords)

BOOST_AUTO_TEST_CASE(a_term_that_is_nearly_as_likely_replaces_a_word) {
  BOOST_TEST(searched(unsure_of_a_name(-3), {"Helstone"}) == " Helstone is");
  BOOST_TEST(searched(unsure_of_a_name(-12), {"Helstone"}) == " Hilston is");
}

BOOST_AUTO_TEST_CASE(half_a_term_gains_nothing) {
  BOOST_TEST(searched(unsure_of_a_name(-0.2F), {"Helstonia"}) == " Hilston is");
}

BOOST_AUTO_TEST_CASE(a_term_that_the_model_wrote_stays) {
  BOOST_TEST(searched(unsure_of_a_name(-0.2F), {"Helstone", "Hilston"}) == " Hilston is");
}

BOOST_AUTO_TEST_CASE(a_long_list_needs_more_evidence) {
  Terms terms{"Helstone"};
  BOOST_TEST(searched(unsure_of_a_name(-5), terms) == " Helstone is");
  for (int number = 1; number < 10'000; ++number) terms.push_back(std::to_string(number));
  BOOST_TEST(searched(unsure_of_a_name(-5), terms) == " Hilston is");
}

BOOST_AUTO_TEST_CASE(a_plural_and_another_number_stay) {
  const ScriptedDecoder plural{
      {"", {{" lobster", 0}}}, {" lobster", {{"s", 0}, {"", -4}}}, {" lobsters", {{"", 0}}}};
  BOOST_TEST(searched(plural, {"lobster"}) == " lobsters");
  const ScriptedDecoder number{{"", {{" Apollo", 0}}},
                               {" Apollo", {{" 13", -0.1F}, {" 30", -3}}},
                               {" Apollo 13", {{"", 0}}},
                               {" Apollo 30", {{"", 0}}}};
  BOOST_TEST(searched(number, {"Apollo 30"}) == " Apollo 13");
}

BOOST_AUTO_TEST_CASE(a_name_that_sounds_alike_needs_less_evidence) {
  const auto heard_as = [](const std::string& name, const std::string& term) {
    return searched({{"", {{" to", 0}}},
                     {" to", {{' ' + name, 0}, {' ' + term, -11}}},
                     {" to " + name, {{"", 0}}},
                     {" to " + term, {{"", 0}}}},
                    {term});
  };
  BOOST_TEST(heard_as("John", "Jon") == " to Jon");
  BOOST_TEST(heard_as("Philip", "Filipp") == " to Filipp");
  BOOST_TEST(heard_as("Brown", "Browne") == " to Browne");
  BOOST_TEST(heard_as("brown", "Browne") == " to brown");
  BOOST_TEST(heard_as("Jan", "Jane") == " to Jan");
}

BOOST_AUTO_TEST_CASE(a_token_may_be_a_part_of_a_character) {
  const ScriptedDecoder decoder{
      {"", {{"是", 0}}},     {"是", {{"张", -0.5F}, {"\xE7\xAB", -2}}}, {"是张", {{"伟", 0}}},
      {"是张伟", {{"", 0}}}, {"是\xE7\xAB", {{"\xA0", -0.1F}}},         {"是章", {{"炜", -1}}},
      {"是章炜", {{"", 0}}}};
  BOOST_TEST(searched(decoder, {"章炜"}) == "是章炜");
}

BOOST_AUTO_TEST_CASE(a_term_comes_out_as_it_was_given) {
  BOOST_TEST(respelt(" \"Postgresql's,\"| too", {"PostgreSQL"}) == " \"PostgreSQL's,\"| too");
  BOOST_TEST(respelt(" at| Open| AI.", {"OpenAI"}) == " at| OpenAI.");
  BOOST_TEST(respelt(" to| Zoe| Muller", {"Zoe\u0308", "Müller"}) == " to| Zoë| Müller");
  BOOST_TEST(respelt(" Nuzhat| al-Zaman!", {"Nuzhat Al Zaman"}) == " Nuzhat| Al| Zaman!");
  BOOST_TEST(respelt(" Acme| inc.", {"ACME Inc."}) == " ACME| Inc.");
  BOOST_TEST(respelt(" Kubectl| or| Kubectl", {"kubectl"}) == " Kubectl| or| kubectl");
  BOOST_TEST(respelt("是|章|炜。", {"章炜"}) == "是|章炜。");
}

BOOST_AUTO_TEST_CASE(everyday_words_are_not_taken_for_terms) {
  const std::string heard = " It| will| help| us,| and| over| c| si| postgresqlite";
  BOOST_TEST(respelt(heard, {"IT", "Will", "US", "Andover", "C++", "sí", "PostgreSQL"}) == heard);
}

BOOST_AUTO_TEST_CASE(words_that_join_keep_their_time_and_tokens) {
  const auto words = respelt_words(" at| Open| AI| now", {"OpenAI"});
  BOOST_REQUIRE(words.size() == 3U);
  BOOST_TEST(words[1].word.start == 1);
  BOOST_TEST(std::abs(words[1].word.end - 3) < 1e-9);
  BOOST_TEST(words[1].tokens.size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_list_is_cleaned_or_refused) {
  const Terms terms = keywords_in_lines("\uFEFFAda\u00A0 King\t\r\n\r\n---\rb\n");
  BOOST_TEST(checked_keywords(terms) == Terms({"Ada King", "b"}));
  BOOST_TEST(checked_keywords(Terms(10'000, std::string(200, 'a'))).size() == 10'000U);
  for (const Terms& wrong : {Terms(10'001, "a"), Terms{std::string(201, 'a')}, Terms{"caf\xE9"}})
    BOOST_CHECK_THROW(checked_keywords(wrong), Error);
}

BOOST_AUTO_TEST_CASE(a_list_with_bullets_numbers_or_quotes_gives_its_terms) {
  const Terms plain{"Ada King", "C++", "#MeToo", "1. FC Köln", "-ish", "Dwayne \"The Rock\""};
  for (const auto& [before, after] : {std::pair{"", ""},
                                      {"- ", ""},
                                      {"  * **", "**"},
                                      {"•\t", ";"},
                                      {"12. ", ""},
                                      {"1) `", "`"},
                                      {"“", "”,"}}) {
    std::string text = "## People\n";
    for (const std::string& term : plain) text.append(before).append(term).append(after) += '\n';
    BOOST_TEST(keywords_in_lines(text) == plain, boost::test_tools::per_element());
  }
  BOOST_TEST(keywords_in_lines("\"Smith, Jones\",,\n\"") == Terms({"Smith, Jones", "\""}));
}

BOOST_AUTO_TEST_CASE(a_prompt_that_is_only_a_list_becomes_keywords) {
  const Terms terms{"Norland", "Dashwood", "Elinor",    "Marianne", "Willoughby",
                    "Brandon", "Ferrars",  "Middleton", "Jennings", "Delaford"};
  for (const char* separator : {", ", "\r\n", " ", "; "}) {
    std::string list;
    for (const std::string& term : terms) list.append(list.empty() ? "" : separator).append(term);
    for (const std::string& prompt : {list, "Glossary: " + list + "."}) {
      const TranscriptionOptions options = checked({.prompt = prompt});
      BOOST_TEST(options.keywords == terms);
      BOOST_TEST(options.prompt.empty());
    }
  }
  for (const char* prose :
       {"Norland, Dashwood", "and mister john dashwood had then leisure to consider how much",
        "Um, so, like, I was, uh, you know. Well, hmm, I mean, it was, er, fine? Yes, okay."})
    BOOST_TEST(checked({.prompt = prose}).prompt == prose);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::speech
