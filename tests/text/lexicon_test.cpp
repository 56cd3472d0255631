#include "text/aloud/lexicon.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/errors.hpp"

namespace troupe::text {
namespace {

BOOST_AUTO_TEST_SUITE(lexicons)

BOOST_AUTO_TEST_CASE(a_file_gives_the_same_however_it_was_saved) {
  const Lexicon expected{{"#1", "top"}, {"a=b", "c"}, {"café au lait", "/ka'fe/"}};
  for (const char* file :
       {"# version 1\n#1 = top\na=b = c\n\n# A drink\ncafé au lait = /ka'fe/\n",
        "\xEF\xBB\xBF#1=top\r\n  a=b  =  c \r\ncafe\u0301  au\u00A0lait = /ka’fe/",
        "#1\ttop\t\ra=b\tc\r\t\t\rcafé au lait\t/ka'fe/\r#1\ttop"})
    BOOST_TEST((parse_lexicon(file, "names") == expected), file);
}

BOOST_AUTO_TEST_CASE(a_wrong_line_is_named) {
  for (const auto& [line, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"SQL sequel", "term = what is said"},
           {"SQL =", "nothing is said for \"SQL\""},
           {"SQL = //", "nothing is said"},
           {"SQL = /sikwəl", "a slash at each end"},
           {"a = c", "two different entries"},
           {"# version 2", "only version 1"},
           {"SQL = " + std::string(201, 'x'), "200 bytes"},
           {"caf\xE9 = cafe", "UTF-8"}}) {
    const std::string file = "a = b\n" + line;
    BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"names: line 2", cause},
                                [&] { parse_lexicon(file, "names"); }));
  }
}

BOOST_AUTO_TEST_CASE(the_longest_whole_term_matches_and_capitals_matter) {
  const Lexicon lexicon{{"new", "1"}, {"New York", "2"}, {"US", "3"},
                        {"éa", "4"},  {".NET", "5"},     {"東京", "6"}};
  const auto said = [](std::string_view, const Lexicon::value_type& entry) { return entry.second; };
  BOOST_TEST(replace_terms("New York's NEW news renew New Yorker", lexicon, said) ==
             "2's 1 news renew 1 Yorker");
  BOOST_TEST(replace_terms("US us ÉA, béa ASP.NET 在東京都", lexicon, said) ==
             "3 us 4, béa ASP5 在6都");
  BOOST_TEST((entries_used_in("tell us of New York", lexicon) == Lexicon{{"New York", "2"}}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::text
