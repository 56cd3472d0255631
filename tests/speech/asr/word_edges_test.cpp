#include "speech/asr/timing/word_edges.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/support/raw_speech.hpp"

namespace troupe::speech::timing {
namespace {

void fit_all(std::vector<Word>& words, std::span<const float> samples, double start) {
  std::vector<Word*> pointers;
  pointers.reserve(words.size());
  for (Word& word : words) pointers.push_back(&word);
  fit_word_edges(pointers, audio::band_levels(samples), start);
}

BOOST_AUTO_TEST_CASE(a_models_lag_is_taken_out_whichever_way_it_goes) {
  // Where PocketSphinx's forced alignment puts them.
  const std::vector<Word> known{{" Go", 0.46, 0.64},
                                {" forward", 0.64, 1.17},
                                {" ten", 1.17, 1.53},
                                {" meters.", 1.53, 2.12}};
  for (const double lag : {-0.15, 0.15}) {
    std::vector<Word> words = known;
    for (Word& word : words) word = {word.text, 100 + word.start + lag, 100 + word.end + lag};
    fit_all(words, test::go_forward(), 100);
    for (std::size_t index = 0; index < words.size(); ++index)
      BOOST_TEST(std::abs(words[index].start - 100 - known[index].start) < 0.07, words[index].text);
  }
}

BOOST_AUTO_TEST_CASE(any_words_and_times_come_out_in_order_and_within_the_sound) {
  std::mt19937 random(3);
  const std::vector<float> speech = test::go_forward();
  const std::array<std::string, 7> texts{" a", " 4111111111111111", "語",        " ...",
                                         "",   " Привет",           " strengths"};
  for (int round = 0; round < 300; ++round) {
    const auto samples = std::span(speech).first(160 + random() % (round % 2 == 0 ? 2000 : 40'000));
    std::uniform_real_distribution<double> any_time(-0.5, 3);
    std::vector<Word> words(1 + random() % 12);
    for (Word& word : words)
      word = {texts.at(random() % texts.size()), any_time(random), any_time(random)};
    fit_all(words, samples, 0);
    double reached = 0;
    for (const Word& word : words) {
      BOOST_TEST_REQUIRE((reached <= word.start && word.start <= word.end));
      reached = word.end;
    }
    BOOST_TEST_REQUIRE(reached <= audio::seconds_of(std::ssize(samples)) + 1e-9);
  }
}

}  // namespace
}  // namespace troupe::speech::timing
