#include "speech/families/whisper/guards.hpp"

#include <boost/test/unit_test.hpp>
#include <numeric>
#include <sstream>

#include "speech/asr/words.hpp"
#include "speech/families/whisper/reading.hpp"

namespace troupe::speech {
namespace {

std::vector<std::int32_t> repeated(int period, int times) {
  std::vector<std::int32_t> tokens(40);
  std::iota(tokens.begin(), tokens.end(), 1000);
  for (int i = 0; i < period * times; ++i) tokens.push_back(i % period);
  return tokens;
}

/// A good decode of ten seconds, once `change` has been made to its evidence.
template <class Change>
Evidence good_but(Change change) {
  Evidence evidence{.sound = {.no_speech_prob = 0.01F, .language_prob = 0.99F},
                    .seconds = 10,
                    .thinned = true,
                    .avg_logprob = -0.2F,
                    .compression_ratio = 1.4F,
                    .words = 20,
                    .different_words = 18};
  change(evidence);
  return evidence;
}

template <class Change>
bool gets(Verdict verdict, Change change) {
  return judge(good_but(change)) == verdict;
}

BOOST_AUTO_TEST_CASE(a_loop_is_four_repeats_and_32_tokens) {
  BOOST_TEST(!is_looping({}));
  BOOST_TEST(!is_looping(repeated(2, 15)));
  BOOST_TEST(is_looping(repeated(2, 16)));
  BOOST_TEST(!is_looping(repeated(20, 3)));
  BOOST_TEST(is_looping(repeated(20, 4)));
}

BOOST_AUTO_TEST_CASE(the_compression_ratio_is_zlibs) {
  BOOST_TEST(compression_ratio(std::string(120, 'a')) == 10);
  BOOST_TEST(compression_ratio("") == 0);
}

BOOST_AUTO_TEST_CASE(a_doubtful_decode_gets_the_full_window_before_more_heat) {
  BOOST_TEST(gets(Verdict::accept, [](Evidence&) {}));
  BOOST_TEST(gets(Verdict::retry_with_full_window, [](Evidence& e) { e.avg_logprob = -1.1F; }));
  BOOST_TEST(gets(Verdict::retry_with_full_window, [](Evidence& e) { e.looped = true; }));
  BOOST_TEST(gets(Verdict::retry_hotter, [](Evidence& e) {
    e.avg_logprob = -1.1F;
    e.thinned = false;
  }));
}

BOOST_AUTO_TEST_CASE(a_bare_text_has_small_letters_and_no_capital_or_punctuation) {
  BOOST_TEST((is_bare(" you don't mean the shop-boy") && is_bare(" где он был")));
  for (const char* text : {" he left.", " and then I left", " где Иван", "你好吗", " 12 34", ""})
    BOOST_TEST(!is_bare(text), text);
}

Reading reading_of(const std::string& text) {
  Reading reading{.evidence = good_but([](Evidence&) {})};
  std::istringstream words(text);
  for (std::string word; words >> word;) reading.text.words.push_back({{" " + word}});
  return reading;
}

BOOST_AUTO_TEST_CASE(punctuation_is_taken_only_with_the_same_words) {
  const Reading bare = reading_of("leisure to consider twenty five ways");
  const auto stands = [&](const char* text) {
    return is_same_but_punctuated(reading_of(text), bare);
  };
  BOOST_TEST(stands("Leisure, to consider 25 ways."));
  BOOST_TEST(!stands("Leisure to consider twenty five ways"));
  BOOST_TEST(!stands("And leisure to consider twenty five ways."));
  BOOST_TEST(!stands("Leisure to consider twenty five ways out."));
  BOOST_TEST(!stands("Leisure to consider ways."));
  BOOST_TEST(!stands(""));
}

BOOST_AUTO_TEST_CASE(dense_or_skipped_speech_is_not_accepted_as_it_is) {
  BOOST_TEST(gets(Verdict::retry_in_halves, [](Evidence& e) { e.ran_out_of_tokens = true; }));
  BOOST_TEST(gets(Verdict::retry_in_halves, [](Evidence& e) { e.has_gap = e.looped = true; }));
  BOOST_TEST(!is_flawless(good_but([](Evidence& e) { e.has_gap = true; })));
  BOOST_TEST(may_be_speech({.no_speech_prob = 0.7F, .language_prob = 0.98F}));
  BOOST_TEST(!may_be_speech({.no_speech_prob = 0.1F, .language_prob = 0.3F}));
}

BOOST_AUTO_TEST_CASE(an_echo_of_the_prompt_is_checked_without_it) {
  BOOST_TEST(echoes(std::vector{1, 2, 3, 9}, std::vector{3, 2, 1}));
  BOOST_TEST(!echoes(std::vector{1, 2, 8, 9}, std::vector{3, 2, 1}));
  BOOST_TEST(gets(Verdict::retry_without_prompt,
                  [](Evidence& e) { e.prompted = e.echoes_prompt = true; }));
  BOOST_TEST(are_alike("troupe", "troop"));
  BOOST_TEST(!are_alike("meetingnumber481began", "hasneverbeensurpassed"));
}

BOOST_AUTO_TEST_CASE(any_of_three_signs_shows_speech) {
  BOOST_TEST(sounds_like_speech({.no_speech_prob = 0.9F, .language_prob = 0.95F}));
  BOOST_TEST(!sounds_like_speech({.no_speech_prob = 0.1F, .language_prob = 0.8F}));
  BOOST_TEST(!sounds_like_speech({.no_speech_prob = 0.1F}));

  BOOST_TEST(opens_like_speech({.no_speech_prob = 0.7F}, {.words_prob = 0.95F}));
  BOOST_TEST(opens_like_speech({.no_speech_prob = 0.1F}, {0.6F, 0.1F}));
  BOOST_TEST(!opens_like_speech({.no_speech_prob = 0.5F}, {.words_prob = 0.6F}));

  BOOST_TEST(reads_like_speech(good_but([](Evidence&) {})));
  BOOST_TEST(!reads_like_speech(good_but([](Evidence& e) { e.different_words = 2; })));
  BOOST_TEST(!reads_like_speech(good_but([](Evidence& e) { e.avg_logprob = -0.9F; })));
  BOOST_TEST(!reads_like_speech(good_but([](Evidence& e) { e.looped = true; })));
}

BOOST_AUTO_TEST_CASE(a_model_that_never_says_no_speech_is_judged_by_its_words) {
  const auto is_speech = [](double seconds, float language_prob, Opening opening, int words,
                            float avg_logprob) {
    const Evidence evidence{.sound = {1e-10F, language_prob},
                            .opening = opening,
                            .seconds = seconds,
                            .spare_seconds = seconds - 0.5 * words,
                            .avg_logprob = avg_logprob,
                            .words = words,
                            .different_words = words};
    return sounds_like_speech(evidence.sound) || opens_like_speech(evidence.sound, opening) ||
           reads_like_speech(evidence);
  };
  // These are turbo's figures for real sounds.
  BOOST_TEST(!is_speech(6, 0.98F, {0.97F, 0.16F}, 2, -0.5F), "'Thank you.' for music");
  BOOST_TEST(!is_speech(2.5, 0.86F, {0.86F, 0.2F}, 2, -0.41F), "'Thank you.' for a sneeze");
  BOOST_TEST(!is_speech(5, 0.42F, {0.94F, 0.05F}, 12, -1.52F), "a sentence for a fire");
  BOOST_TEST(is_speech(3.1, 0.89F, {0.95F, 0.9F}, 2, -0.11F), "'Thank you.' said over waves");
  BOOST_TEST(is_speech(0.8, 0.98F, {0.98F, 0.19F}, 1, -1.21F), "'0' on the telephone");
  BOOST_TEST(is_speech(0.7, 0.63F, {0.98F, 0.17F}, 1, -0.77F), "'8.' in Spanish");

  // These go on to the language trials and the retries.
  BOOST_TEST(is_speech(20, 0.42F, {0.94F, 0.05F}, 40, -1.5F), "a long and poor text");
  Evidence evidence{.sound = {1e-10F, 0.99F}, .seconds = 20, .spare_seconds = 15, .words = 1};
  evidence.looped = true;
  BOOST_TEST(reads_like_speech(evidence), "a loop in a plain language");

  evidence = {.sound = {1e-10F}, .opening = {0.9F}, .seconds = 6, .words = 1};
  BOOST_TEST(reads_like_speech(evidence), "a long number, by a model of English alone");
}

BOOST_AUTO_TEST_CASE(repetition_is_babble_only_where_no_language_is_likely) {
  Evidence barks = good_but([](Evidence& e) { e.different_words = 1; });
  BOOST_TEST(!is_babble(barks));
  barks.sound.language_prob = 0.3F;
  BOOST_TEST(is_babble(barks));
  BOOST_TEST(!outweighs_babble(barks));

  const Evidence mumbled = good_but([](Evidence& e) {
    e.sound.language_prob = 0.3F;
    e.avg_logprob = -1.5F;
  });
  BOOST_TEST(!is_babble(mumbled));
  BOOST_TEST(outweighs_babble(mumbled));
}

}  // namespace
}  // namespace troupe::speech
