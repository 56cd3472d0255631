#include "speech/asr/neighbours.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe::speech {
namespace {

PieceText sure(const std::string& language, double seconds = 5) {
  return {.end = seconds, .language = language, .words = {{{" word"}}}};
}

PieceText doubtful(const std::string& language, double seconds = 1) {
  PieceText text = sure(language, seconds);
  text.doubtful_sound.emplace();
  return text;
}

/// The final languages. A repeat shows as the neighbours that it was given, joined by slashes.
std::string outcome(const PieceTexts& texts, bool repeats_at_once) {
  Neighbours neighbours;
  std::string languages;
  const auto catch_up = [&] {
    while (neighbours.has_repeat()) {
      std::string given;
      for (const std::string& language : neighbours.take_repeat().neighbours)
        given += '/' + language;
      neighbours.hear_repeat({doubtful(given)});
    }
    for (const PieceText& text : neighbours.take_final()) languages += text.language + ' ';
  };
  for (const PieceText& text : texts) {
    neighbours.hear(text);
    if (repeats_at_once) catch_up();
  }
  neighbours.end_input();
  catch_up();
  return languages;
}

std::string outcome(const PieceTexts& texts) {
  BOOST_TEST(outcome(texts, true) == outcome(texts, false));
  return outcome(texts, true);
}

BOOST_AUTO_TEST_CASE(sure_texts_keep_their_languages) {
  BOOST_TEST(outcome({sure("en"), sure("de"), sure("en")}) == "en de en ");
}

BOOST_AUTO_TEST_CASE(a_doubtful_text_is_repeated_unless_it_fits_a_neighbour) {
  BOOST_TEST(outcome({doubtful("ko"), sure("de")}) == "/de de ");
  BOOST_TEST(outcome({sure("de"), doubtful("ko")}) == "de /de ");
  BOOST_TEST(outcome({sure("en"), doubtful("ko"), doubtful("de"), doubtful("en"), sure("de")}) ==
             "en /en/de de en de ");
}

BOOST_AUTO_TEST_CASE(with_nothing_sure_the_longest_leads) {
  BOOST_TEST(outcome({doubtful("ko")}) == "ko ");
  BOOST_TEST(outcome({doubtful("ko"), doubtful("de", 3), doubtful("ja")}) == "/de de /de ");
}

BOOST_AUTO_TEST_CASE(no_text_waits_without_limit) {
  Neighbours neighbours;
  neighbours.hear(doubtful("ko"));
  for (std::size_t i = 0; i < Neighbours::most_texts_awaited; ++i) {
    BOOST_TEST(neighbours.take_final().empty());
    neighbours.hear({});
  }
  BOOST_TEST(neighbours.take_final().size() == Neighbours::most_texts_awaited + 1);
}

}  // namespace
}  // namespace troupe::speech
