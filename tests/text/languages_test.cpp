#include <boost/test/unit_test.hpp>

#include "tests/support/errors.hpp"
#include "troupe/transcription.hpp"

namespace troupe {

BOOST_AUTO_TEST_SUITE(languages)

BOOST_AUTO_TEST_CASE(accepts_codes_locales_and_names) {
  for (const char* english : {"en", "EN", "en-US", "en_US", "en_GB.UTF-8", "English", " en\n"})
    BOOST_TEST(language_code(english) == "en");
  BOOST_TEST(language_code("zh-Hant-TW") == "zh");
  BOOST_TEST(language_code("Haitian Creole") == "ht");
  BOOST_TEST(language_code("cantonese") == "yue");
}

BOOST_AUTO_TEST_CASE(maps_other_codes_to_those_of_whisper) {
  BOOST_TEST(language_code("jv") == "jw");
  BOOST_TEST(language_code("nb-NO") == "no");
  BOOST_TEST(language_code("iw") == "he");
  BOOST_TEST(language_code("Mandarin") == "zh");
}

BOOST_AUTO_TEST_CASE(empty_and_auto_mean_detection) {
  for (const char* detect : {"", "  ", "auto", "AUTO"}) BOOST_TEST(language_code(detect).empty());
}

BOOST_AUTO_TEST_CASE(an_unknown_language_gets_the_choices) {
  for (const char* unknown : {"xx", "-", "xx-en"})
    BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {unknown, "auto", " de ", " yue "},
                                [&] { language_code(unknown); }));
}

BOOST_AUTO_TEST_CASE(names_a_code) {
  BOOST_TEST(language_name("de") == "german");
  BOOST_TEST(language_name("").empty());
  BOOST_TEST(language_name("xx").empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe
