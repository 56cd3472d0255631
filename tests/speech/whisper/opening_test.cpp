#include "speech/whisper/opening.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe::speech {
namespace {

/// Cuts a piece at `start` and hears it. Returns how many texts became final.
std::size_t hear_new(Opening& opening, int start, const char* language, std::size_t words) {
  BOOST_TEST(!opening.take_repeat(false));
  opening.note_new_piece({start}, false);
  return opening.hear({.language = language, .words = std::vector<DecodedWord>(words)}).size();
}

std::vector<std::int64_t> repeats(Opening& opening, bool input_ended) {
  std::vector<std::int64_t> starts;
  while (const auto piece = opening.take_repeat(input_ended)) starts.push_back(piece->start);
  return starts;
}

BOOST_AUTO_TEST_CASE(few_words_are_held_until_more_agree) {
  Opening opening("");
  BOOST_TEST(hear_new(opening, 0, "nn", 0) == 1);
  BOOST_TEST(hear_new(opening, 1, "fr", 2) == 0);
  BOOST_TEST(opening.language().empty());
  BOOST_TEST(hear_new(opening, 2, "fr", 4) == 2);
  BOOST_TEST(opening.language() == "fr");
  BOOST_TEST(repeats(opening, false).empty());
}

BOOST_AUTO_TEST_CASE(pieces_heard_in_another_language_are_decoded_again) {
  Opening opening("");
  BOOST_TEST(hear_new(opening, 1, "en", 1) == 0);
  BOOST_TEST(hear_new(opening, 2, "fr", 9) == 0);
  BOOST_TEST(opening.hear({.language = "fr"}).empty());
  BOOST_TEST(repeats(opening, false) == (std::vector<std::int64_t>{1, 2}));
  BOOST_TEST(opening.hear({.language = "fr"}).size() == 1);
}

BOOST_AUTO_TEST_CASE(the_end_of_the_input_or_a_sixth_piece_forces_a_decision) {
  Opening ended("");
  hear_new(ended, 1, "en", 1);
  hear_new(ended, 2, "de", 2);
  BOOST_TEST(repeats(ended, true).size() == 2);
  BOOST_TEST(ended.language() == "de");

  Opening full("");
  for (int start = 0; start < 6; ++start) hear_new(full, start, "de", start == 0 ? 1 : 0);
  BOOST_TEST(repeats(full, false).empty());
  BOOST_TEST(full.language() == "de");
  BOOST_TEST(full.finish().size() == 6);
}

}  // namespace
}  // namespace troupe::speech
