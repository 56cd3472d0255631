#include "text/lines/breaks.hpp"

#include <boost/test/unit_test.hpp>
#include <string>

#include "text/lines/width.hpp"

namespace troupe::test {
namespace {

using text::Boundary;

/// With "|" at each break that is at least as good as `worst`.
std::string with_breaks(std::string_view text, Boundary worst, const char* language = "",
                        int most_columns = 42) {
  std::string marked;
  std::size_t reached = 0;
  for (const auto [end, boundary] : text::BreakFinder().find(text, language, most_columns)) {
    marked += text.substr(reached, end - reached);
    if (boundary <= worst && end < text.size()) marked += '|';
    reached = end;
  }
  return marked;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(breaks)

BOOST_AUTO_TEST_CASE(width_is_in_columns) {
  BOOST_TEST(text::display_width("abc") == 3);
  BOOST_TEST(text::display_width("復興、ｱ😀") == 9);
  BOOST_TEST(text::display_width("e\u0301\u200D") == 1);
  BOOST_TEST(text::display_width("\u1112\u1161\u11AB") == text::display_width("한"));
}

BOOST_AUTO_TEST_CASE(sentences_end_in_any_script_but_not_at_abbreviations) {
  BOOST_TEST(with_breaks("OK. Dr. J. Reed paid 3.50, e.g. in cash. So did I. \"Why?\" - No.",
                         Boundary::sentence) ==
             "OK. |Dr. J. Reed paid 3.50, e.g. in cash. |So did I. |\"Why?\" |- No.");
  BOOST_TEST(with_breaks("晴れ。雨？ नहीं। هل؟ نعم", Boundary::sentence) ==
             "晴れ。|雨？ |नहीं। |هل؟ |نعم");
}

BOOST_AUTO_TEST_CASE(marks_stay_with_their_words) {
  BOOST_TEST(with_breaks("dit : « oui » – non ! (si)", Boundary::within_word) ==
             "dit : |« oui » – |non ! |(si)");
  BOOST_TEST(with_breaks("10\u00A0km away", Boundary::within_word) == "10\u00A0km |away");
}

BOOST_AUTO_TEST_CASE(words_that_are_read_together_stay_together) {
  BOOST_TEST(with_breaks("she gave the well-known Harper Valley 20 dollars", Boundary::word,
                         "en") == "she gave |the well-known |Harper Valley |20 dollars");
}

BOOST_AUTO_TEST_CASE(japanese_keeps_its_endings_and_particles) {
  BOOST_TEST(with_breaks("復興計画を友達に教えましたが、ニュースでは8月にお話しします",
                         Boundary::word, "ja") ==
             "復興計画を|友達に|教えましたが、|ニュースでは|8月にお話しします");
}

BOOST_AUTO_TEST_CASE(a_japanese_compound_verb_is_one_word) {
  BOOST_TEST(with_breaks("名前を呼び出さない", Boundary::tight, "ja") == "名前を|呼び出さない");
}

BOOST_AUTO_TEST_CASE(chinese_keeps_its_words_and_dates) {
  BOOST_TEST(with_breaks("字符串和数据", Boundary::tight, "zh").starts_with("字符串|"));
  BOOST_TEST(with_breaks("我们的项目已经完成", Boundary::tight, "zh") == "我们的|项目|已经|完成");
  BOOST_TEST(with_breaks("2011年8月完工", Boundary::tight, "zh") == "2011年8月|完工");
  BOOST_TEST(with_breaks("2011 年 8 月完工", Boundary::tight, "zh") == "2011 年 8 月|完工");
}

BOOST_AUTO_TEST_CASE(korean_breaks_at_spaces_and_thai_between_words) {
  BOOST_TEST(with_breaks("2011년에 서울에서 만났다", Boundary::doubtful, "ko") ==
             "2011년에 |서울에서 |만났다");
  BOOST_TEST(with_breaks("สมองของฉัน", Boundary::tight, "th") == "สมอง|ของ|ฉัน");
}

BOOST_AUTO_TEST_CASE(a_word_that_no_line_holds_breaks_evenly_between_characters) {
  BOOST_TEST(with_breaks("abcde\u0301fghi", Boundary::within_word, "", 8) == "abcde\u0301|fghi");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
