#include "speech/asr/live/local_agreement.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <sstream>

namespace troupe::speech {
namespace {

/// A word to each second, from `start` on.
PieceText heard(const std::string& text, double start = 0, bool overlaps_next = false,
                float probability = 0.75F) {
  PieceText piece{start, start, overlaps_next};
  std::istringstream words(text);
  for (std::string word; words >> word; piece.end += 1) {
    piece.words.push_back({{" " + word, piece.end, piece.end + 1}});
    piece.words.back().tokens.emplace_back().logprob = std::log(probability);
  }
  return piece;
}

std::string text_of(const std::vector<DecodedWord>& words) {
  std::string text;
  for (const DecodedWord& each : words) text += each.word.text;
  return text;
}

BOOST_AUTO_TEST_CASE(a_word_is_said_once_two_drafts_have_it_and_another_after_it) {
  LocalAgreement caption;
  BOOST_TEST(text_of(caption.hear_draft(heard("the cat sat."))).empty());
  BOOST_TEST(text_of(caption.hear_draft(heard("the cap sat on"))) == " the");
  BOOST_TEST(text_of(caption.hear_draft(heard("the cap sat on a mat"))) == " cap sat");
  BOOST_TEST(text_of(caption.hear_piece(heard("the cap sat on a mat."))) == " on a mat.");
}

BOOST_AUTO_TEST_CASE(a_sure_word_needs_one_draft_and_a_doubtful_one_waits_unless_it_is_the_first) {
  BOOST_TEST(text_of(LocalAgreement().hear_draft(heard("a b c", 0, false, 0.9F))) == " a b");
  LocalAgreement caption;
  BOOST_TEST(text_of(caption.hear_draft(heard("a b c d", 0, false, 0.5F))).empty());
  BOOST_TEST(text_of(caption.hear_draft(heard("a b c d e", 0, false, 0.5F))) == " a");
  BOOST_TEST(text_of(caption.hear_draft(heard("a b c d e f g h", 0, false, 0.5F))) == " b");
}

BOOST_AUTO_TEST_CASE(a_word_that_the_final_hears_as_two_is_not_said_again) {
  LocalAgreement caption;
  BOOST_TEST(text_of(caption.hear_draft(heard("my standpoint is", 0, false, 0.9F))) ==
             " my standpoint");
  PieceText whole = heard("my stand point is clear");
  whole.words[1].word.end = 1.8;
  whole.words[2].word.end = 2;
  BOOST_TEST(text_of(caption.hear_piece(whole)) == " is clear");
}

BOOST_AUTO_TEST_CASE(a_final_that_hears_the_said_words_otherwise_adds_only_the_rest) {
  for (const char* whole : {"No no no way out", "know, no no way out", "uh uh uh way out"}) {
    LocalAgreement caption;
    caption.hear_draft(heard("no no no way"));
    BOOST_TEST(text_of(caption.hear_draft(heard("no no no way"))) == " no no no");
    BOOST_TEST(text_of(caption.hear_piece(heard(whole))) == " way out");
  }
}

BOOST_AUTO_TEST_CASE(words_that_drafts_said_beyond_a_cut_are_said_once) {
  LocalAgreement caption;
  caption.hear_draft(heard("a b c d e f g h"));
  std::string all = text_of(caption.hear_draft(heard("a b c d e f g h")));
  BOOST_TEST(all == " a b c d e f g");
  all += text_of(caption.hear_piece(heard("a b c d")));
  all += text_of(caption.hear_piece(heard("e f g h i j", 4)));
  BOOST_TEST(all == " a b c d e f g h i j");
}

BOOST_AUTO_TEST_CASE(words_in_an_overlap_are_said_once) {
  LocalAgreement caption;
  std::string all = text_of(caption.hear_piece(heard("a b c d e f g x", 0, true)));
  BOOST_TEST(all == " a b c d");
  caption.hear_draft(heard("y f g h i", 4));
  all += text_of(caption.hear_draft(heard("y f g h i j", 4)));
  all += text_of(caption.hear_piece(heard("y f g h i j k l m n o z", 4, true)));
  all += text_of(caption.hear_piece(heard("m n o p q", 12)));
  BOOST_TEST(all == " a b c d e f g h i j k l m n o p q");
}

}  // namespace
}  // namespace troupe::speech
