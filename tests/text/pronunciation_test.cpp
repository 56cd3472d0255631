#include "text/aloud/pronunciation.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "text/espeak/espeak.hpp"
#include "text/unicode.hpp"

namespace troupe::text {
namespace {

struct American {
  Pronunciation say(std::string_view sentence, PronunciationStyle style = {}) {
    return pronounce(sentence, "en-US", lexicon, espeak.reader_for("en-us"), style);
  }

  std::string ipa(std::string_view sentence, PronunciationStyle style = {}) {
    return to_utf8(say(sentence, style).phonemes);
  }

  std::string words_of(std::string_view sentence) {
    const auto [phonemes, words] = say(sentence, {.words = true});
    std::string all;
    for (const auto& [text, begin, end] : words)
      all.append(text).append("=").append(to_utf8(phonemes.substr(begin, end - begin))).append("|");
    return all;
  }

  Espeak espeak;
  Lexicon lexicon;
};

BOOST_FIXTURE_TEST_SUITE(pronunciation, American)

BOOST_AUTO_TEST_CASE(ties_tell_one_phoneme_from_two) {
  BOOST_TEST(ipa("chin nutshell", {.ties = true}) == "t^ʃˈɪn nˈʌtʃɛl");
  BOOST_TEST(ipa("chin nutshell") == "tʃˈɪn nˈʌtʃɛl");
}

BOOST_AUTO_TEST_CASE(all_punctuation_is_kept_if_asked_for) {
  const char* sentence = "“Why?” he said (to me)—and... so, \"go.\"";
  BOOST_TEST(ipa(sentence, {.all_punctuation = true}) ==
             "“wˈaɪ?” hiː sˈɛd (tə mˌiː)—ænd… sˈoʊ, \"ɡˈoʊ.\"");
  BOOST_TEST(ipa(sentence).find_first_of("\"()") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(words_are_found_where_they_are_joined_or_spread) {
  BOOST_TEST(words_of("One of the best, for a myFile.") ==
             "One=wˈʌn|of=ʌv|the=ðə|best=bˈɛst|for=fɚɹ|a=ə|myFile=maɪ fˈaɪl|");
}

BOOST_AUTO_TEST_CASE(a_lexicon_gives_other_words_or_phonemes) {
  lexicon = {{"sql", "sequel"}, {"Nguyen", "/wɪn/"}, {"C++", "/'tʃi:/"}};
  BOOST_TEST(ipa("Use SQL.") == ipa("Use sequel."));
  BOOST_TEST(words_of("Ask a Nguyen, or Nguyen's C++.") ==
             "Ask=ˈæsk|a=ɐ|Nguyen=wɪn|or=ɔːɹ|Nguyen's=wɪnz|C++=ˈtʃiː|");
  BOOST_TEST(ipa("C++", {.ties = true}) == "ˈt^ʃiː");
}

BOOST_AUTO_TEST_CASE(asking_for_words_changes_no_phoneme_and_loses_none) {
  constexpr std::array parts{"of", "the", "a",  "I",   "in",    "it",  "was", "(",     "\"", ",",
                             "—",  "...", "US", "3.5", "U.S.A", "a/b", "é",   "for a", "&",  "?"};
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    std::string sentence;
    for (int count = round == 0 ? 400 : 8; count > 0; --count)
      sentence.append(parts.at(random() % parts.size())).append(random() % 4 == 0 ? "" : " ");
    PronunciationStyle style{.ties = round % 2 == 0, .all_punctuation = round % 3 == 0};
    const std::u32string without = say(sentence, style).phonemes;
    style.words = true;
    auto [phonemes, words] = say(sentence, style);
    BOOST_TEST((phonemes == without), sentence);
    for (std::size_t done = 0; const auto& [text, begin, end] : words) {
      BOOST_TEST_REQUIRE((done <= begin && begin < end && end <= phonemes.size()), sentence);
      phonemes.replace(begin, end - begin, end - begin, ' ');
      done = end;
    }
    BOOST_TEST(phonemes.find_first_not_of(U" .?!,:;—…\"()") == std::u32string::npos, sentence);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::text
