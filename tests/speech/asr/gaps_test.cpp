#include "speech/asr/gaps.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe::speech {
namespace {

using audio::samples_in;
using Words = std::vector<DecodedWord>;

/// What stands after `heard` is put into the gap of "It is late. ... We must go."
std::string filled_with(const std::vector<std::string>& heard, int least_words = 1) {
  Words words{{{" It", 0, 0.3}}, {{" is", 0.3, 0.6}},   {{" late.", 0.6, 1}},
              {{" We", 4, 4.3}}, {{" must", 4.3, 4.6}}, {{" go.", 4.6, 5}}};
  Words more;
  for (double time = 1.2; const std::string& text : heard) {
    more.push_back({{text, time, time + 0.4}});
    time += 0.4;
  }
  fill_gap(words, more, least_words);
  std::string text;
  for (const DecodedWord& each : words) text += each.word.text;
  return text;
}

BOOST_AUTO_TEST_CASE(a_line_that_is_hidden_in_the_words_around_it_is_one_gap) {
  Words words{
      {{" late.", 0, 1.2}}, {{" That", 1.2, 2.4}}, {{" is", 2.4, 3.5}}, {{" all.", 3.5, 4}}};
  const auto gaps = open_gaps(words, {}, samples_in(4));
  BOOST_TEST_REQUIRE(gaps.size() == 1);
  BOOST_TEST(gaps[0].is_long);
  BOOST_TEST(audio::seconds_of(gaps[0].stretch.begin) < 0.6);
  BOOST_TEST(audio::seconds_of(gaps[0].stretch.end) > 2.6);
  BOOST_TEST(samples_in(words[0].word.end) <= gaps[0].stretch.begin);
  BOOST_TEST(samples_in(words[1].word.start) >= gaps[0].stretch.end);
  BOOST_TEST(words[1].word.end <= words[2].word.start);
}

BOOST_AUTO_TEST_CASE(a_lull_is_no_gap_and_leaves_the_times_alone) {
  Words words{{{" late.", 0, 3}}, {{" Go.", 3, 3.4}}};
  const std::vector<audio::Stretch> lulls{{samples_in(0.7), samples_in(2.8)}};
  BOOST_TEST(open_gaps(words, lulls, samples_in(3.5)).empty());
  BOOST_TEST(words[0].word.end == 3);
}

BOOST_AUTO_TEST_CASE(sound_with_no_word_at_all_is_a_gap) {
  const auto gaps = open_gaps({}, {}, samples_in(3));
  BOOST_TEST_REQUIRE(gaps.size() == 1);
  BOOST_TEST(gaps[0].stretch.length() == samples_in(3));
}

BOOST_AUTO_TEST_CASE(a_dictated_number_is_not_heard_twice) {
  Words words{{{" 70023.", 0, 1}}};
  BOOST_TEST(open_gaps(words, {}, samples_in(4.5)).empty());
  const auto gaps = open_gaps(words, {}, samples_in(7));
  BOOST_TEST_REQUIRE(gaps.size() == 1);
  BOOST_TEST(filled_with({" Two,", " three."}, gaps[0].least_words) == " It is late. We must go.");
}

BOOST_AUTO_TEST_CASE(unlikely_sentences_side_by_side_are_heard_again_as_one) {
  const auto sentence = [](double start, float logprob) {
    return DecodedWord{{" Word.", start, start + 2}, {{.logprob = logprob}}};
  };
  const Words words{sentence(10, -0.1F), sentence(12, -1.5F), sentence(14, -1),
                    sentence(17, -0.2F)};
  const auto gaps = misheard_gaps(words, 10, samples_in(9));
  BOOST_TEST_REQUIRE(gaps.size() == 1);
  BOOST_TEST(gaps[0].stretch.begin == samples_in(2));
  BOOST_TEST(gaps[0].stretch.end == samples_in(6.5));
  BOOST_TEST(misheard_gaps(std::span(words).subspan(1, 2), 12, samples_in(4)).empty());
}

BOOST_AUTO_TEST_CASE(a_gap_adds_only_words_that_are_new) {
  BOOST_TEST(filled_with({" Is", " that", " so?"}) == " It is late. Is that so? We must go.");
  BOOST_TEST(filled_with({" Late.", " Oh", " no!", " We"}) == " It is late. Oh no! We must go.");
  BOOST_TEST(filled_with({" He", " is", " late."}) == " It is late. We must go.");
  BOOST_TEST(filled_with({}) == " It is late. We must go.");
}

/// A letter for each word, one a second.
Words letters(std::string_view text, double start) {
  Words words;
  for (const char letter : text) {
    words.push_back({{{' ', letter}, start, start + 1}});
    ++start;
  }
  return words;
}

std::string spelling_of(const Words& words) {
  std::string text;
  for (const DecodedWord& each : words) text += each.word.text.back();
  return text;
}

BOOST_AUTO_TEST_CASE(sound_that_two_gaps_share_is_written_once) {
  Words words = letters("abcdefghijklmn", 0);
  fill_gap(words, letters("abcdefXhijklmn", 0.1), 1);
  BOOST_TEST(spelling_of(words) == "abcdefghijklmn");
  fill_gap(words, letters("jklmnop", 9.1), 1);
  BOOST_TEST(spelling_of(words) == "abcdefghijklmnop");
  fill_gap(words, letters("abcd", 20), 1);
  BOOST_TEST(spelling_of(words) == "abcdefghijklmnopabcd");
}

BOOST_AUTO_TEST_CASE(a_word_that_was_left_before_its_gap_moves_after_it) {
  Words words = letters("ab", 0);
  words.push_back(letters("c", 7).front());
  fill_gap(words, letters("wxyzb", 2), 1);
  BOOST_TEST(spelling_of(words) == "awxyzbc");
}

}  // namespace
}  // namespace troupe::speech
