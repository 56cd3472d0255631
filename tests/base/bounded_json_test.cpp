#include "base/parse/bounded_json.hpp"

#include <boost/json/parse.hpp>
#include <boost/test/unit_test.hpp>

namespace troupe::base {
namespace {

using enum ParsedJson::Fault;

BOOST_AUTO_TEST_CASE(each_key_and_each_kind_of_value_counts_once) {
  const std::string_view text =
      R"( {"a\n": [-1, 18446744073709551615, 0.5, true, null, "b\u00e9\/c", [], {}]} )";
  const ParsedJson parsed = parse_json(text, 11);
  BOOST_TEST((parsed.fault == none));
  BOOST_TEST((parsed.value == boost::json::parse(text)));
  for (std::size_t limit = 0; limit < 11; ++limit)
    BOOST_TEST((parse_json(text, limit).fault == too_many_values), limit);
}

BOOST_AUTO_TEST_CASE(parsing_stops_at_the_first_value_too_many) {
  std::string zeros = "[";
  for (int count = 0; count < 10'000; ++count) zeros += "0,";
  const ParsedJson parsed = parse_json(zeros + "0]", 100);
  BOOST_TEST(parsed.cause == "more than 100 keys and values");
  BOOST_TEST(parsed.position <= 200U);
  BOOST_TEST(parsed.value.is_null());
}

BOOST_AUTO_TEST_CASE(other_faults_are_told_apart) {
  for (const char* text : {"", "[1,", "\"a"}) BOOST_TEST((parse_json(text, 99).fault == cut_off));
  for (const char* text : {"[1,]", "{} {}", "\"\xFF\""})
    BOOST_TEST((parse_json(text, 99).fault == invalid));
  BOOST_TEST((parse_json(std::string(32, '[') + std::string(32, ']'), 99).fault == none));
  BOOST_TEST(parse_json(std::string(33, '[') + std::string(33, ']'), 99).cause == "too deep");
}

}  // namespace
}  // namespace troupe::base
