#include "server/warnings_header.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe::server {

BOOST_AUTO_TEST_SUITE(warnings)

BOOST_AUTO_TEST_CASE(any_text_stays_text_in_the_header) {
  BOOST_TEST(warnings_header({"a\r\nX: \"b\"", "é\x7F😀\xFF"}) ==
             R"(["a\u000d\u000aX: \"b\"","\u00e9\u007f\ud83d\ude00\ufffd"])");
}

BOOST_AUTO_TEST_CASE(those_that_do_not_fit_are_counted) {
  const std::string sentence(120, 'a');
  BOOST_TEST(warnings_header(std::vector(24, sentence)).ends_with("a\"]"));
  const std::string header = warnings_header(std::vector(30, sentence));
  BOOST_TEST(header.size() <= max_warnings_header_bytes);
  BOOST_TEST(header.ends_with(R"(a","6 more; response_format=json has them all"])"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::server
