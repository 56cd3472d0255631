#include "text/chinese_script.hpp"

#include <boost/test/unit_test.hpp>
#include <vector>

namespace troupe::text {
namespace {

using enum ChineseScript;

/// The words, with a bar after each.
std::string written(ChineseWriter& writer, std::vector<std::string> words,
                    ChineseScript asked = as_first_heard) {
  std::vector<std::string*> places;
  places.reserve(words.size());
  for (std::string& word : words) places.push_back(&word);
  writer.rewrite(places, asked);
  std::string text;
  for (const std::string& word : words) text += word + '|';
  return text;
}

BOOST_AUTO_TEST_CASE(a_region_or_a_script_in_the_tag_chooses) {
  for (const char* tag : {"zh-CN", "zh_sg", "ZH-Hans-HK", "cmn-Hans"})
    BOOST_TEST((script_of_tag(tag) == simplified), tag);
  for (const char* tag : {"zh-TW", " zh-hk ", "zh-Hant-CN", "yue-HK"})
    BOOST_TEST((script_of_tag(tag) == traditional), tag);
  for (const char* tag : {"", "auto", "zh", "chinese", "en-HK"})
    BOOST_TEST(!script_of_tag(tag), tag);
}

BOOST_AUTO_TEST_CASE(a_character_takes_the_form_that_its_word_needs) {
  ChineseWriter writer;
  BOOST_TEST(written(writer, {"头", "发", " OK", "发", "现。"}, traditional) ==
             "頭|髮| OK|發|現。|");
  BOOST_TEST(written(writer, {"這裡", "没有"}, simplified) == "这里|没有|");
}

BOOST_AUTO_TEST_CASE(text_that_is_right_already_stays_as_it_is) {
  ChineseWriter writer;
  for (const std::string text : {"干擾", "萬里長城", "佛羅里達", "不准許", "這是隻貓", "接著說"})
    BOOST_TEST(written(writer, {text}, traditional) == text + '|');
  for (const std::string text : {"什么", "显著", "接着说"})
    BOOST_TEST(written(writer, {text}, simplified) == text + '|');
  BOOST_TEST(written(writer, {"接著說", "什么", "显著"}, simplified) == "接着说|什么|显著|");
}

BOOST_AUTO_TEST_CASE(the_first_text_that_shows_a_script_sets_it) {
  ChineseWriter writer;
  BOOST_TEST(written(writer, {"你好"}) == "你好|");
  BOOST_TEST(written(writer, {"我們", "說", "话"}) == "我們|說|話|");
  BOOST_TEST(written(writer, {"谢谢", "你们"}) == "謝謝|你們|");

  ChineseWriter other;
  BOOST_TEST(written(other, {"谢谢"}) == "谢谢|");
  BOOST_TEST(written(other, {"我們"}) == "我们|");
}

}  // namespace
}  // namespace troupe::text
