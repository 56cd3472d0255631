#include "speech/families/whisper/language_choice.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe::speech {
namespace {

std::string first_of(const LanguageOdds& heard, const LanguageContext& context = {.seconds = 5}) {
  return rank_languages(heard, context).front().code;
}

/// A letter for each part: e, d and f are clear English, German and French, and ? is nothing clear.
std::string change_in(std::string_view letters) {
  std::vector<std::vector<LanguageCandidate>> parts;
  for (const char letter : letters) {
    const std::map<char, LanguageCandidate> heard{
        {'e', {"en", 0.98F}}, {'d', {"de", 0.98F}}, {'f', {"fr", 0.98F}}, {'?', {"ja", 0.3F}}};
    parts.push_back({heard.at(letter)});
  }
  const auto change = find_other_language(parts, "en");
  if (!change) return "none";
  return std::to_string(change->first) + '-' + std::to_string(change->end);
}

BOOST_AUTO_TEST_CASE(a_rare_language_needs_strong_evidence_or_a_place_in_the_list) {
  const LanguageOdds doubtful{{"cy", 0.65F}, {"en", 0.3F}, {"de", 0.05F}};
  BOOST_TEST(first_of(doubtful) == "en");
  BOOST_TEST(first_of({{"cy", 0.97F}, {"en", 0.03F}}) == "cy");
  BOOST_TEST(first_of(doubtful, {.allowed = {"cy", "en"}}) == "cy");
  BOOST_TEST(first_of(doubtful, {.allowed = {"cy", "de", "en"}}) == "en");
  BOOST_TEST(first_of(doubtful, {.allowed = {"de"}}) == "de");
}

BOOST_AUTO_TEST_CASE(neighbours_weigh_more_for_a_short_piece) {
  const LanguageOdds heard{{"ko", 0.97F}, {"de", 0.03F}};
  BOOST_TEST(first_of(heard, {.neighbours = {"de"}, .seconds = 1}) == "de");
  BOOST_TEST(first_of(heard, {.neighbours = {"de"}, .seconds = 5}) == "ko");
  BOOST_TEST(first_of({{"nl", 0.7F}, {"de", 0.3F}}, {.neighbours = {"de"}, .seconds = 5}) == "de");
  BOOST_TEST(is_beyond_doubt(rank_languages(heard), 5));
  BOOST_TEST(!is_beyond_doubt(rank_languages(heard), 1));
}

BOOST_AUTO_TEST_CASE(a_second_language_is_tried_only_if_its_text_could_win) {
  const LanguageCandidate first{"zh", 0.7F};
  const LanguageCandidate second{"en", 0.25F};
  BOOST_TEST(!is_worth_a_trial(second, trial_score(first, -0.2F)));
  BOOST_TEST(is_worth_a_trial(second, trial_score(first, -1.2F)));
  BOOST_TEST(trial_score(second, -0.3F) > trial_score(first, -1.2F));
}

BOOST_AUTO_TEST_CASE(another_language_is_found_with_the_pauses_at_the_edge) {
  BOOST_TEST(change_in("eeeeee") == "none");
  BOOST_TEST(change_in("eee?eee") == "none");
  BOOST_TEST(change_in("eeeddeee") == "3-5");
  BOOST_TEST(change_in("?ddeeee") == "0-3");
  BOOST_TEST(change_in("eeeeffeddd?") == "7-11");
}

}  // namespace
}  // namespace troupe::speech
