#include "speech/asr/splice.hpp"

#include <boost/test/unit_test.hpp>
#include <sstream>

namespace troupe::speech {
namespace {

/// Words of half a second each, the first at `start`.
PieceText piece_at(double start, const std::string& text) {
  PieceText piece;
  std::istringstream stream(text);
  for (std::string word; stream >> word; start += 0.5) {
    piece.words.push_back({{word, start, start + 0.5}, {}});
  }
  return piece;
}

/// The pieces share the seconds from 6 to 10.
std::string spliced(PieceText earlier, PieceText later) {
  earlier.end = 10;
  later.start = 6;
  splice(earlier, later);
  std::string text;
  for (const PieceText& piece : {earlier, later}) {
    for (const auto& decoded : piece.words) text.append(decoded.word.text).append(" ");
  }
  return text;
}

BOOST_AUTO_TEST_CASE(each_piece_is_believed_away_from_its_own_edge) {
  BOOST_TEST(spliced(piece_at(5, "a b c d e f g h i WRONG."),
                     piece_at(6.1, "Wrong d e f g h i j k l")) == "a b c d e f g h i j k l ");
}

BOOST_AUTO_TEST_CASE(repeated_words_are_paired_by_their_times) {
  BOOST_TEST(spliced(piece_at(5.5, "a no no no no no no no no"),
                     piece_at(6.1, "No, no no no no no no no b")) ==
             "a no no no no no no no no b ");
}

BOOST_AUTO_TEST_CASE(with_no_word_in_common_time_decides) {
  BOOST_TEST(spliced(piece_at(6, "a b c d e f g h"), piece_at(6, "1 2 3 4 5 6 7 8")) ==
             "a b c d 5 6 7 8 ");
}

BOOST_AUTO_TEST_CASE(what_only_one_piece_heard_is_kept) {
  BOOST_TEST(spliced(piece_at(8.5, "a b c"), piece_at(6, "")) == "a b c ");
  BOOST_TEST(spliced(piece_at(0, ""), piece_at(6, "a b c")) == "a b c ");
  BOOST_TEST(spliced(piece_at(4, "a b"), piece_at(6.5, "c d")) == "a b c d ");
  BOOST_TEST(spliced(piece_at(8.5, "a b"), piece_at(11, "c d")) == "a b c d ");
}

}  // namespace
}  // namespace troupe::speech
