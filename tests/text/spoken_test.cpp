#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/support/errors.hpp"
#include "text/aloud/markdown.hpp"
#include "text/aloud/spoken_english.hpp"
#include "text/sentences.hpp"
#include "text/utf8.hpp"

namespace troupe::text {
namespace {

using Cases = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void expect_spoken(Cases cases, DateOrder order = DateOrder::month_first) {
  for (const auto& [written, said] : cases)
    BOOST_TEST(spoken_english(written, order) == (said.empty() ? written : said));
}

std::string sentences_of(std::string_view text) {
  std::string all;
  while (!text.empty()) all.append(take_sentence(text)).append("|");
  return all;
}

BOOST_AUTO_TEST_CASE(prices_name_their_units) {
  expect_spoken(
      {{"3,497 items cost $5.30 at 9:30 PM", "3,497 items cost 5 dollars and 30 cents at 9 30 P.M"},
       {"$1, $1.01, $0.99 and $12.00.", "1 dollar, 1 dollar and 1 cent, 99 cents and 12 dollars."},
       {"£1,200.5 or €3", "1,200 pounds and 50 pence or 3 euros"},
       {"$2.5 million, $40k, $0.125", "2.5 million dollars, 40 thousand dollars, 0.125 dollars"},
       {"$5-$10, or $5-10", "5 to 10 dollars, or 5 to 10 dollars"}});
}

BOOST_AUTO_TEST_CASE(times_are_told_as_from_a_clock) {
  expect_spoken({{"9:05, 9:00, 17:00", "9 oh 5, 9 o'clock, 17 hundred"},
                 {"at 7am or 7:00 p.m. today", "at 7 A.M or 7 P.M today"},
                 {"until 8 p.m.", "until 8 P.M."},
                 {"12:30:01", "12 30 and 1 second"},
                 {"odds of 3:1, 25:61, and 5 amps", ""}});
}

BOOST_AUTO_TEST_CASE(dates_have_ordinals_and_years_in_pairs) {
  expect_spoken({{"2026-12-25", "December 25th, 20 26"},
                 {"3/4/1905 and 23/4/2001", "March 4th, 19 oh 5 and April 23rd, 2001"},
                 {"On Dec. 2, 1900 or 11 May", "On December 2nd, 19 hundred or the 11th of May"},
                 {"the 1st of June 1999", "the 1st of June, 19 99"},
                 {"in 1455, and March 2020", "in 14 55, and March 20 20"},
                 {"1939-1945, pages 10–20", "19 39 to 19 45, pages 10 to 20"},
                 {"Mark 5, 1/2, 13/13/2020, 555-1234, a pile of 1500 items", ""}});
  expect_spoken({{"3/4/2021", "the 3rd of April, 20 21"}}, DateOrder::day_first);
}

BOOST_AUTO_TEST_CASE(of_markdown_only_the_words_are_left) {
  for (const auto& [written, said] : Cases{
           {"# Plan\n**Bold**, _thin_, ~~old~~ and `code`.", "Plan.\nBold, thin, old and code.\n"},
           {"- one\n  - two\n- [x] three!\n\n3. four\n4. five",
            "one.\ntwo.\nthree!\n3: four.\n4: five.\n"},
           {"See [the docs](http://a.example/b) or https://www.b.example/c?d=1.",
            "See the docs or b.example.\n"},
           {"Done👍🏽! 👨‍👩‍👧©", "Done  !    ©\n"},
           {"| a | b |\n|---|---|\n| 1 | 2 |", "a, b.\n1, 2.\n"},
           {"```sh\nls -l\n```\n> quoted\n\n---", "ls -l\nquoted\n"},
           {"<speak>[[h@l'oU]]</speak> R&amp;D &#233;", "<speak>[[h@l'oU]]</speak> R&D é\n"},
           {"\xEF\xBB\xBF# Title\r\n\r\n    An indented\r\nline, snake_case, 2 * 3 **cut",
            "Title.\nAn indented line, snake_case, 2 * 3 cut\n"}})
    BOOST_TEST(words_of_markdown(written) == said);
}

BOOST_AUTO_TEST_CASE(markdown_that_stands_for_a_vast_text_is_refused) {
  const auto times = [](int count, std::string_view part) {
    std::string text;
    while (count-- > 0) text += part;
    return text;
  };
  const std::string head = times(3000, "|a") + '\n' + times(3000, "|---") + '\n';
  BOOST_TEST(words_of_markdown(head + times(2, "|b\n")).ends_with("a.\nb.\nb.\n"));
  for (const std::string& text :
       {head + times(3000, "|b\n"), "[a]: " + times(3000, "x") + "\n\n" + times(3000, "[a] ")}) {
    BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"Markdown", "4 MiB"},
                                [&] { words_of_markdown(text); }));
  }
}

BOOST_AUTO_TEST_CASE(sentences_end_at_marks_but_not_at_abbreviations) {
  BOOST_TEST(
      sentences_of("Dr. J. Smith paid $5.30. \"Why?\" he said. It's so! Well... yes\nNext") ==
      "Dr. J. Smith paid $5.30.|\"Why?\" he said.|It's so!|Well... yes|Next|");
  BOOST_TEST(sentences_of("Am 3. Mai, e.g. Monday. 你好。再见！") ==
             "Am 3. Mai, e.g. Monday.|你好。|再见！|");
}

BOOST_AUTO_TEST_CASE(any_text_is_cut_into_valid_sentences_within_the_limit_and_loses_nothing) {
  constexpr std::array pieces{"é", "語",   "a", "9",  "1,", "$",    "2:30",  "/",
                              "-", "May ", "*", "[",  "](", "|",    "&#",    ";",
                              "`", "👍",   " ", ". ", "\n", "\n- ", "\n1. ", "http://"};
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    std::string text;
    const std::size_t kinds = 1 + random() % pieces.size();
    for (std::size_t count = random() % 1500; count > 0; --count)
      text += pieces.at(random() % kinds);
    std::string words = words_of_markdown(text);
    std::string joined;
    for (std::string_view rest = words; !rest.empty();) {
      const std::string_view sentence = take_sentence(rest);
      const std::string said = spoken_english(sentence, DateOrder::month_first);
      BOOST_TEST_REQUIRE((sentence.size() <= longest_sentence && valid_utf8(said) == said));
      joined += sentence;
    }
    for (std::string* each : {&words, &joined})
      std::erase_if(*each, [](char c) { return c == ' ' || c == '\n'; });
    BOOST_TEST_REQUIRE(joined == words);
  }
}

}  // namespace
}  // namespace troupe::text
