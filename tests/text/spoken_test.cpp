#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/support/errors.hpp"
#include "text/aloud/markdown.hpp"
#include "text/aloud/words.hpp"
#include "text/sentences.hpp"
#include "text/utf8.hpp"

namespace troupe::text {
namespace {

using Cases = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string sentences_of(std::string_view text) {
  std::string all;
  while (!text.empty()) all.append(take_sentence(text)).append("|");
  return all;
}

BOOST_AUTO_TEST_CASE(text_that_only_looks_like_markup_stays_and_a_whole_page_is_read_as_shown) {
  BOOST_TEST(words_of_markdown("[Alice]: Hello!\n\n[a]: https://a.org\n\n[b]: b.md") ==
             "Alice: Hello!\n");
  BOOST_TEST(words_of_markdown("2*3*4 = 24") == "2 * 3 * 4 = 24\n");
  BOOST_TEST(words_of_markdown("<!DOCTYPE html>\n<html><head><title>T</title></head>\n"
                               "<body><section>One &alpha; two.</section></body></html>") ==
             "One alpha two.\n");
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
           {"```sh\nls -l\n```\n> quoted\n\n---", "ls -l\nquoted\n\n"},
           {"# I\nOne.\n\n* * *\n## II\nTwo.\n\n<p>Three.</p><H2 id=a>IV</H2><hr>Five.",
            "I.\nOne.\n\nII.\nTwo.\nThree.\n\nIV\n\nFive.\n"},
           {"<speak>[[h@l'oU]]</speak> R&amp;D &#233;", "<speak>[[h@l'oU]]</speak> R&D é\n"},
           {"\xEF\xBB\xBF# Title\r\n\r\n    An indented\r\nline, snake_case, 2 * 3 **cut",
            "Title.\nAn indented line, snake_case, 2 * 3 cut\n"}})
    BOOST_TEST(words_of_markdown(written) == said);
}

BOOST_AUTO_TEST_CASE(what_a_page_would_not_show_is_left_out) {
  for (const auto& [written, said] : Cases{
           {"One <!-- not\nthis --> two.\n\n<!-- nor\n\n# this -->\nThree.", "One  two.\nThree.\n"},
           {"`<!-- code -->` and\n\n<!-- never closed\nstays",
            "<!-- code --> and\n<!-- never closed stays\n"},
           {"---\ntitle: A\ntags:\n  - b\n---\nText", "Text\n"},
           {"+++\ntitle = \"A\"\n+++\n\nText", "Text\n"},
           {"---\nA rule: then\nprose.\n\n---\nText", "A rule: then prose.\n\nText\n"},
           {"So.[^1] And[^note] thus.[2] a[0] `b[^1]`\n\n[^1]: Why.\n[^note]: How.",
            "So. And thus. a[0] b[^1]\nWhy.\nHow.\n"},
           {"<p align=center><img src=a.png>\n<b>Big</b> &amp; caf&eacute;</p><p>Next<br>line</p>",
            "Big & café\nNext\nline\n"},
           {"<style>\np { color: red }\n</style>\n\nA <kbd>key</kbd>, a vector<int>, <name>",
            "A key, a vector<int>, <name>\n"},
           {"# Café {#cafe}\n\n> [!NOTE]\n> Mind.", "Café.\nNOTE: Mind.\n"}})
    BOOST_TEST(words_of_markdown(written) == said);
}

BOOST_AUTO_TEST_CASE(markdown_that_stands_for_a_vast_text_is_refused) {
  const auto times = [](int count, std::string_view part) {
    std::string text;
    while (count-- > 0) text += part;
    return text;
  };
  constexpr int columns = 128;  // From version 0.5, md4c takes no wider table.
  const std::string head = times(columns, "|a") + '\n' + times(columns, "|---") + '\n';
  BOOST_TEST(words_of_markdown(head + times(2, "|b\n")).ends_with("a.\nb.\nb.\n"));
  for (const std::string& text :
       {head + times(40000, "|b\n"), "[a]: " + times(3000, "x") + "\n\n" + times(3000, "[a] ")}) {
    BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"Markdown", "4 MiB"},
                                [&] { words_of_markdown(text); }));
  }
}

BOOST_AUTO_TEST_CASE(sentences_end_at_marks_but_not_at_abbreviations) {
  BOOST_TEST(
      sentences_of("Dr. J. Smith paid $5.30. \"Why?\" he said. It's so! Well... yes\nNext") ==
      "Dr. J. Smith paid $5.30.|\"Why?\" he said.|It's so!|Well... yes|Next|");
  BOOST_TEST(sentences_of("Sgt. Lee, Vol. 2, pp. 300, approx. 500. I said no. Go.") ==
             "Sgt. Lee, Vol. 2, pp. 300, approx. 500.|I said no.|Go.|");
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
      const std::string said = spoken_words(sentence, round % 4 == 0 ? "de" : "en-US");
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
