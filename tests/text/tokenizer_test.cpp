#include "text/tokenizer.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"
#include "troupe/models.hpp"

namespace troupe::text {
namespace {

using test::write_whole_file;
using Ids = std::vector<int>;

const Tokenizer& whisper() {
  static const Tokenizer tokenizer(fetch_model("openai/whisper-tiny"));
  return tokenizer;
}

std::string joined_bytes(const Ids& ids) {
  std::string text;
  for (const int id : ids) text += whisper().bytes(id);
  return text;
}

/// "Ġ" is how the files spell a space.
constexpr const char* small_vocab =
    R"({"a": 0, "b": 1, "Ġ": 2, "ab": 3, "Ġab": 4, "<|endoftext|>": 5})";

struct FilesFixture {
  test::ScratchFolder folder;

  void write_single_file(const std::string& vocab, const std::string& merges) const {
    write_whole_file(folder / "tokenizer.json",
                     R"({"added_tokens": [{"id": 6, "content": "<|en|>"}], "model": {"vocab": )" +
                         vocab + R"(, "merges": )" + merges + "}}");
  }
  bool has_the_small_tokenizer() const {
    const Tokenizer tokenizer(folder.path());
    return tokenizer.encode("ba abab") == Ids{1, 0, 4, 3} && tokenizer.bytes(4) == " ab" &&
           tokenizer.added_token("<|endoftext|>") == 5 && tokenizer.bytes(5).empty() &&
           tokenizer.added_token("<|en|>") == 6;
  }
  auto is_refused(std::string_view file, std::string_view cause) const {
    return test::is_unavailable({file, cause}, [&] { const Tokenizer tokenizer(folder.path()); });
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(whisper_tokenizer)

BOOST_AUTO_TEST_CASE(gives_the_ids_of_the_tokenizers_package) {
  const std::pair<std::string, Ids> cases[] = {
      {"", {}},
      {" Hello, world!", {2425, 11, 1002, 0}},
      {"I'm sure they'll pay $3,497.50 — won't they?",
       {40, 478, 988, 436, 603, 1689, 1848, 18, 11, 14938, 22, 13, 2803, 3466, 1582, 380, 436, 30}},
      {"  two  spaces \n\n\ttab ", {220, 732, 220, 7673, 220, 198, 198, 197, 83, 455, 220}},
      {" Größe naïve 你好，世界 こんにちは 🙂",
       {45778, 11451, 1667, 15487, 303, 10930, 2131, 171, 120, 234, 24486, 14384, 3225, 35752, 7385,
        247, 224}},
      {" a\u180E\u180Eb\u00A0\u00A0c",
       {257, 157, 254, 236, 157, 254, 236, 65, 126, 254, 126, 254, 66}},
  };
  for (const auto& [text, ids] : cases) {
    BOOST_TEST(whisper().encode(text) == ids, boost::test_tools::per_element());
    BOOST_TEST(joined_bytes(ids) == text);
  }
}

BOOST_AUTO_TEST_CASE(reads_a_special_token_as_plain_text) {
  BOOST_TEST(whisper().encode("<|endoftext|>") == Ids({27, 91, 3999, 844, 3828, 91, 29}));
}

BOOST_AUTO_TEST_CASE(reads_invalid_utf8_as_a_replacement_character) {
  BOOST_TEST(whisper().encode("a\377b") == Ids({64, 5342, 65}));
}

BOOST_AUTO_TEST_CASE(knows_added_tokens_and_gives_them_no_bytes) {
  BOOST_TEST((whisper().added_token("<|endoftext|>") == 50257));
  BOOST_TEST((whisper().added_token("<|30.00|>") == 51864));
  BOOST_TEST(!whisper().added_token("hello"));
  for (const int id : {-1, 50257, 50364, 51865, 1 << 30}) BOOST_TEST(whisper().bytes(id).empty());
}

// In quadratic time, any of these would run into the test's time limit.
BOOST_AUTO_TEST_CASE(encodes_a_million_equal_characters) {
  BOOST_TEST(whisper().encode(std::string(1'000'000, 'a')) == Ids(250'000, 16425));
  const std::string spaces = std::string(1'000'000, ' ') + "x";
  BOOST_TEST((joined_bytes(whisper().encode(spaces)) == spaces));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(tokenizer_files, FilesFixture)

BOOST_AUTO_TEST_CASE(reads_merges_as_strings_and_as_pairs) {
  write_single_file(small_vocab, R"(["a b", "Ġ ab"])");
  BOOST_TEST(has_the_small_tokenizer());
  write_single_file(small_vocab, R"([["a", "b"], ["Ġ", "ab"]])");
  BOOST_TEST(has_the_small_tokenizer());
}

BOOST_AUTO_TEST_CASE(reads_the_three_file_form) {
  write_whole_file(folder / "vocab.json", small_vocab);
  BOOST_TEST(is_refused("merges.txt", "No such file"));
  write_whole_file(folder / "merges.txt", "#version: 0.2\r\na b\r\nĠ ab");
  write_whole_file(folder / "added_tokens.json", R"({"<|en|>": 6})");
  BOOST_TEST(has_the_small_tokenizer());
}

BOOST_AUTO_TEST_CASE(an_added_token_that_is_not_special_has_text) {
  write_whole_file(folder / "tokenizer.json", R"({"model": {"vocab": {"Ġa": 0}, "merges": []},
    "added_tokens": [{"id": 0, "content": "Ġa", "special": false},
      {"id": 1, "content": "<|0.02|>", "special": false},
      {"id": 2, "content": "<|laugh|>", "special": false},
      {"id": 3, "content": "ñu", "special": false}, {"id": 4, "content": "[x]", "special": true}]})");
  const Tokenizer tokenizer(folder.path());
  for (int id = 0; const std::string_view text : {" a", "", "<|laugh|>", "ñu", ""})
    BOOST_TEST(tokenizer.bytes(id++) == text);
}

BOOST_AUTO_TEST_CASE(in_the_three_file_form_the_config_or_the_spelling_tells_what_is_special) {
  write_whole_file(folder / "vocab.json", small_vocab);
  write_whole_file(folder / "merges.txt", "");
  write_whole_file(folder / "added_tokens.json", R"({"<|en|>": 6, "[um]": 7, "[PAD]": 8})");
  write_whole_file(folder / "tokenizer_config.json",
                   R"({"added_tokens_decoder": {"8": {"content": "[PAD]", "special": true}}})");
  const Tokenizer tokenizer(folder.path());
  for (int id = 6; const std::string_view text : {"", "[um]", ""})
    BOOST_TEST(tokenizer.bytes(id++) == text);
}

BOOST_AUTO_TEST_CASE(names_the_fault) {
  BOOST_TEST(is_refused("tokenizer.json", "no such file"));
  write_single_file("[]", "[]");
  BOOST_TEST(is_refused("tokenizer.json", "not a BPE tokenizer"));
  write_single_file(R"({"a": 2000000000})", "[]");
  BOOST_TEST(is_refused("tokenizer.json", "no valid id"));
  write_single_file(small_vocab, R"(["a b", "b a"])");
  BOOST_TEST(is_refused("tokenizer.json", "merge 2"));
  write_single_file(small_vocab, R"([["a"]])");
  BOOST_TEST(is_refused("tokenizer.json", "not two tokens"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::text
