#include "speech/asr/words.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

#include "text/tokenizer.hpp"
#include "text/utf8.hpp"
#include "troupe/models.hpp"

namespace troupe::speech {
namespace {

using audio::samples_in;

const text::Tokenizer& tokenizer() {
  static const text::Tokenizer shared(troupe::fetch_model("openai/whisper-tiny"));
  return shared;
}

std::vector<DecodedWord> words_from(const std::vector<int>& ids) {
  std::vector<TimedToken> tokens;
  tokens.reserve(ids.size());
  for (const int id : ids) tokens.push_back({id});
  return group_words(tokens, tokenizer().table());
}

std::string split(std::string_view text) {
  std::string parts;
  for (const auto& decoded : words_from(tokenizer().encode(text))) parts += decoded.word.text + "|";
  return parts;
}

BOOST_AUTO_TEST_CASE(words_keep_their_punctuation) {
  BOOST_TEST(split(" \"Don't pay $3,497.50,\" he said.") ==
             " \"Don't| pay| $3,497.50,\"| he| said.|");
  BOOST_TEST(split(" « Ça va ? »") == " « Ça| va ? »|");
  BOOST_TEST(split(" 안녕하세요 여러분") == " 안녕하세요| 여러분|");
}

BOOST_AUTO_TEST_CASE(korean_is_parted_at_spaces_and_from_the_piece_before) {
  BOOST_TEST(split("안녕하세요ㅋㅋ 여러분") == " 안녕하세요ㅋㅋ| 여러분|");
  BOOST_TEST(split("Hello there") == " Hello| there|");
  BOOST_TEST(split("你好").starts_with("你"));
}

BOOST_AUTO_TEST_CASE(a_character_that_spans_tokens_is_never_split) {
  BOOST_TEST_REQUIRE(tokenizer().encode("鬱").size() > 1);
  BOOST_TEST(split("鬱蒼「麒麟」。") == "鬱|蒼|「麒|麟」。|");
}

BOOST_AUTO_TEST_CASE(any_tokens_give_valid_words_that_keep_every_token) {
  std::mt19937 random(2);
  for (int round = 0; round < 500; ++round) {
    std::vector<int> ids(random() % 12);
    // The first 256 are single bytes.
    for (int& id : ids) id = static_cast<int>(random() % (random() % 2 == 0 ? 256 : 50257));
    std::vector<int> kept;
    for (const auto& [word, tokens, language] : words_from(ids)) {
      BOOST_TEST_REQUIRE(text::valid_utf8(word.text) == word.text);
      std::ranges::transform(tokens, std::back_inserter(kept), &Token::id);
    }
    BOOST_TEST_REQUIRE(kept == ids);
  }
}

BOOST_AUTO_TEST_CASE(pauses_are_taken_out_of_words) {
  std::vector<DecodedWord> words{{{" One", 0, 2}, {}},
                                 {{" two.", 2, 5}, {}},
                                 {{" Three", 5, 12}, {}},
                                 {{" 1462", 12, 15}, {}}};
  const std::vector<audio::Stretch> pauses{{0, samples_in(1.5)}, {samples_in(2.5), samples_in(5)}};
  trim_pauses(words, pauses);
  std::vector<double> times;
  for (const DecodedWord& each : words) times.insert(times.end(), {each.word.start, each.word.end});
  BOOST_TEST(times == (std::vector<double>{1.5, 2, 2, 2.5, 11, 12, 12, 15}));
}

BOOST_AUTO_TEST_CASE(a_first_word_stranded_in_music_joins_its_sentence) {
  const auto start_of_first = [](const char* text, const std::vector<audio::Stretch>& pauses) {
    std::vector<DecodedWord> words{
        {{text, 0, 0.4}, {}}, {{" end", 0.4, 6.3}, {}}, {{" came", 6.3, 7}, {}}};
    trim_pauses(words, pauses);
    return std::round(words[0].word.start);
  };
  BOOST_TEST(start_of_first(" The", {}) == 5);
  BOOST_TEST(start_of_first(" Well,", {}) == 0);
  BOOST_TEST(start_of_first(" The", {{samples_in(0.5), samples_in(6)}}) == 0);
}

BOOST_AUTO_TEST_CASE(a_title_or_an_initial_ends_no_sentence) {
  for (const char* word : {" end.", " end?\"", "麟」。", " 5."})
    BOOST_TEST(ends_sentence(word), word);
  for (const char* word : {" Mr.", " J.", " end,", "\""}) BOOST_TEST(!ends_sentence(word), word);
}

}  // namespace
}  // namespace troupe::speech
