#include "text/utf8.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe::text {

BOOST_AUTO_TEST_SUITE(utf8)

BOOST_AUTO_TEST_CASE(holds_a_character_until_it_is_whole) {
  Utf8Decoder decoder;
  BOOST_TEST(decoder.push("x\xE4\xBD") == "x");
  BOOST_TEST(decoder.holding());
  BOOST_TEST(decoder.push("\xA0") == "\u4F60");
  BOOST_TEST(!decoder.holding());
}

BOOST_AUTO_TEST_CASE(replaces_a_character_that_breaks_off) {
  Utf8Decoder decoder;
  BOOST_TEST(decoder.push("\xE4\xBD").empty());
  BOOST_TEST(decoder.push("A") == "\uFFFDA");
  BOOST_TEST(decoder.push("\xF0\x9F").empty());
  BOOST_TEST(decoder.finish() == "\uFFFD");
  BOOST_TEST(decoder.finish().empty());
}

BOOST_AUTO_TEST_CASE(replaces_each_maximal_ill_formed_subpart) {
  for (const char* bytes : {"\xC0\x80", "\xE0\x80", "\xF0\x8F", "\xF4\x90", "\xF5\x80"})
    BOOST_TEST(valid_utf8(bytes) == "\uFFFD\uFFFD");
  BOOST_TEST(valid_utf8("\xED\xA0\x80") == "\uFFFD\uFFFD\uFFFD");
}

BOOST_AUTO_TEST_CASE(keeps_the_characters_at_every_boundary) {
  const std::string text = "\uFEFF\x7F\u0080\u07FF\u0800\uD7FF\uE000\U00010000\U0010FFFF";
  BOOST_TEST(valid_utf8(text) == text);
}

BOOST_AUTO_TEST_CASE(gives_the_same_text_wherever_the_pieces_split) {
  const std::string bytes = "a\xF0\x9F\x99\x82\xE4\xBD\xC3\xA9\x80\xF0\x9F\x99";
  for (std::size_t cut = 0; cut <= bytes.size(); ++cut) {
    Utf8Decoder decoder;
    std::string text = decoder.push(bytes.substr(0, cut));
    text += decoder.push(bytes.substr(cut));
    text += decoder.finish();
    BOOST_TEST(text == "a\U0001F642\uFFFD\u00E9\uFFFD\uFFFD");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::text
