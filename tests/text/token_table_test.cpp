#include "text/token_table.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"
#include "text/token_decoder.hpp"
#include "text/token_table_file.hpp"
#include "text/token_table_maker.hpp"
#include "text/tokenizer.hpp"
#include "troupe/models.hpp"

namespace troupe::text {
namespace {

using namespace std::string_literals;
using test::write_whole_file;
using Texts = std::vector<std::string>;

constexpr int end_id = 3;
constexpr int first_text_id = 5;

std::string numbers(std::initializer_list<std::uint32_t> values) {
  return {reinterpret_cast<const char*>(values.begin()), 4 * values.size()};
}

/// Five hidden tokens and "Hi", for a vocabulary of 9. The offsets start at 168, the flags at 196.
std::string small_file() {
  return "A8TOK001" + numbers({6, 9, 7, 0, 1, 2, 3, 4}) + std::string(128, '\xAB') +
         numbers({0, 1, 2, 3, 4, 5, 7}) + "\1\1\1\1\1\0abcdeHi"s;
}

TokenTable parsed(std::string_view bytes) { return parse_token_table(bytes, "tokens.bin"); }

auto is_refused(std::string_view cause, std::string_view bytes) {
  return test::is_unavailable({"tokens.bin", cause}, [&] { parsed(bytes); });
}

std::string with_number(std::size_t offset, std::uint32_t number) {
  return small_file().replace(offset, 4, numbers({number}));
}

std::shared_ptr<const TokenTable> table_of(const Texts& pieces) {
  TokenTable table = parsed(small_file());
  for (int id = first_text_id; const std::string& piece : pieces) table.set(id++, piece);
  table.model_count = table.count() + 1;
  return std::make_shared<TokenTable>(parsed(token_table_bytes(table)));
}

/// What each piece gives, and then the end.
Texts decoded(const Texts& pieces) {
  TokenDecoder decoder(table_of(pieces));
  Texts texts(pieces.size());
  for (int id = first_text_id; std::string & text : texts) text = decoder.push(id++);
  texts.push_back(decoder.finish());
  return texts;
}

BOOST_AUTO_TEST_SUITE(token_table_file)

BOOST_AUTO_TEST_CASE(is_read_and_written_in_its_layout) {
  const test::ScratchFolder folder;
  write_whole_file(folder / "tokens.bin", small_file());
  const TokenTable table = read_token_table(folder / "tokens.bin");
  BOOST_TEST(table.count() == 6);
  BOOST_TEST(table.model_count == 9);
  BOOST_TEST(table.end_id() == end_id);
  BOOST_TEST(table.text(4).empty());
  BOOST_TEST(table.text(5) == "Hi");
  BOOST_TEST(table.sha256 == "b53fcfe70e98808e79f5e58585cf2993586f4c35cb9f6e8c87259e1fbc9d0ffd");
  BOOST_TEST(token_table_bytes(table) == small_file().replace(40, 128, 128, '\0'));
}

BOOST_AUTO_TEST_CASE(wrong_sizes_are_refused) {
  for (std::size_t length = 0; length < small_file().size(); ++length)
    BOOST_TEST(
        is_refused(length < 168 ? "too short" : "header says", small_file().substr(0, length)));
  BOOST_TEST(is_refused("header says", small_file() + "!"));
  BOOST_TEST(is_refused("A8TOK001", small_file().replace(7, 1, 1, '2')));
  BOOST_TEST(is_refused("4 tokens", with_number(8, 4)));
  BOOST_TEST(is_refused("vocabulary of 5", with_number(12, 5)));
  BOOST_TEST(is_refused("vocabulary of 262145", with_number(12, 262145)));
  BOOST_TEST(parsed(with_number(12, 262144)).model_count == 262144);
  BOOST_TEST(is_refused("header says 4294967497", with_number(16, 0xFFFFFFFF)));
}

BOOST_AUTO_TEST_CASE(a_huge_file_is_refused_unread) {
  const test::ScratchFolder folder;
  write_whole_file(folder / "huge", small_file());
  std::filesystem::resize_file(folder / "huge", std::uint64_t{1} << 40);
  BOOST_TEST(test::is_unavailable({"16 MiB"}, [&] { read_token_table(folder / "huge"); }));
}

BOOST_AUTO_TEST_CASE(wrong_content_is_refused) {
  BOOST_TEST(is_refused("first offset", with_number(168, 1)));
  BOOST_TEST(is_refused("token 0 is not 1 to", with_number(172, 0)));
  BOOST_TEST(is_refused("token 1 is not 1 to", with_number(172, 3)));
  BOOST_TEST(is_refused("last offset", with_number(192, 6)));
  BOOST_TEST(is_refused("last offset", with_number(192, 8)));
  BOOST_TEST(is_refused("token 5 has a flag", small_file().replace(201, 1, 1, '\2')));
  for (const std::uint32_t special : {0U, 5U, 6U, 0xFFFFFFFFU})
    BOOST_TEST(is_refused("special id", with_number(36, special)));
  BOOST_TEST(table_of({std::string(4096, 'a')})->text(5).size() == 4096);
  BOOST_TEST(test::is_unavailable({"4096"}, [] { table_of({std::string(4097, 'a')}); }));
}

BOOST_AUTO_TEST_CASE(is_checked_against_the_model) {
  const TokenTable table = parsed(small_file());
  BOOST_CHECK_NO_THROW(table.require_match(9, std::array{2, 0, 0}));
  BOOST_TEST(test::is_unavailable({"model has 10"}, [&] { table.require_match(10, {}); }));
  for (const int id : {5, 6})
    BOOST_TEST(test::is_unavailable({"prompt"}, [&] { table.require_match(9, std::array{id}); }));
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(token_decoder)

BOOST_AUTO_TEST_CASE(gives_whole_characters_and_replaces_broken_ones) {
  BOOST_TEST(decoded({"\xE4\xBD", "\xA0"}) == (Texts{"", "\u4F60", ""}));
  BOOST_TEST(decoded({"\xE4\xBD", "A"}) == (Texts{"", "\uFFFDA", ""}));
  BOOST_TEST(decoded({"\xF0\x9F"}) == (Texts{"", "\uFFFD"}));
  for (const char* piece : {"\xC0\x80", "\xE0\x80", "\xF4\x90"})
    BOOST_TEST(decoded({piece}) == (Texts{"\uFFFD\uFFFD", ""}));
  BOOST_TEST(decoded({"\xED\xA0\x80"}) == (Texts{"\uFFFD\uFFFD\uFFFD", ""}));
}

BOOST_AUTO_TEST_CASE(gives_the_same_text_however_the_bytes_are_split) {
  const Texts parts{"a",        "\u00E9", "\uFEFF", "\U0001F642", "\x80",
                    "\xE4\xBD", "\xED",   "\xF4",   "\xA0"};
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    std::string bytes;
    while (bytes.size() < 40) bytes += parts[random() % parts.size()];
    Texts pieces;
    for (std::size_t at = 0; at < bytes.size(); at += pieces.back().size())
      pieces.push_back(bytes.substr(at, 1 + random() % 5));
    std::string joined;
    for (const std::string& text : decoded(pieces)) {
      BOOST_TEST_REQUIRE(text == valid_utf8(text));
      joined += text;
    }
    BOOST_TEST(joined == valid_utf8(bytes), "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(passes_over_hidden_tokens_and_finishes_at_the_end_token) {
  TokenDecoder decoder(table_of({"\xE4\xBD", "\xA0"}));
  Texts texts;
  for (const int id : {5, 0, 7, 6, 5, end_id, 6, end_id}) texts.push_back(decoder.push(id));
  BOOST_TEST(texts == (Texts{"", "", "", "\u4F60", "", "\uFFFD", "", ""}));
  BOOST_TEST(decoder.finished());
  BOOST_TEST(decoder.finish().empty());
  BOOST_TEST(decoder.visible_tokens() == 3);
  BOOST_TEST(decoder.text_bytes() == 6);
  for (const int id : {-1, 8})
    BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"outside"}, [&] { decoder.push(id); }));
}

BOOST_AUTO_TEST_CASE(a_live_stream_goes_on_after_the_end_token) {
  TokenDecoder decoder(table_of({"\xE4\xBD", "\xA0"}), TokenDecoder::EndToken::is_ignored);
  BOOST_TEST(decoder.push(5).empty());
  BOOST_TEST(decoder.push(end_id).empty());
  BOOST_TEST(decoder.push(6) == "\u4F60");
  BOOST_TEST(!decoder.finished());
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(token_table_maker)

BOOST_AUTO_TEST_CASE(keeps_every_token_of_whisper) {
  const auto folder = fetch_model("openai/whisper-tiny");
  const TokenTable table = make_token_table(folder);
  BOOST_TEST(table.model_count == 51865);
  BOOST_TEST(table.end_id() == 50257);
  BOOST_TEST(table.text(2425) == " Hello");
  const Tokenizer tokenizer(folder);
  for (int id = 0; id < table.model_count; ++id)
    BOOST_TEST_REQUIRE(table.text(id) == tokenizer.bytes(id));
}

BOOST_AUTO_TEST_CASE(reads_the_names_of_qwen_and_the_size_of_its_model) {
  const test::ScratchFolder folder;
  write_whole_file(folder / "tokenizer.json", R"({
    "model": {"vocab": {"Ġa": 0}, "merges": []}, "decoder": {"type": "ByteLevel"},
    "added_tokens": [{"id": 2, "content": "<|endoftext|>"}, {"id": 3, "content": "<|im_start|>"},
      {"id": 4, "content": "<|im_end|>"}, {"id": 5, "content": "[STREAMING_PAD]"}]})");
  const TokenTable table = make_token_table(folder / "tokenizer.json");
  BOOST_TEST(table.special_ids == (std::array{5, 1, 3, 4, 2}));
  BOOST_TEST(table.text(0) == " a");
  BOOST_TEST(table.model_count == 6);
  write_whole_file(folder / "config.json", R"({"text_config": {"vocab_size": 8}})");
  BOOST_TEST(make_token_table(folder.path()).model_count == 8);
  BOOST_TEST(make_token_table(folder.path(), 7).model_count == 7);
  BOOST_TEST(test::is_unavailable({"6 tokens"}, [&] { make_token_table(folder.path(), 5); }));
}

BOOST_AUTO_TEST_CASE(writes_added_text_unless_the_markers_are_not_flagged_either) {
  const test::ScratchFolder folder;
  const auto added_text = [&](const std::string& marker_is_special) {
    write_whole_file(folder / "tokenizer.json", R"({"model": {"vocab": {"a": 0}, "merges": []},
      "added_tokens": [{"id": 6, "content": "[um]", "special": false}, {"id": 5, "content": "</s>"},
        {"id": 4, "content": "[STREAMING_PAD]", "special": )" +
                                                    marker_is_special + "}]}");
    const TokenTable table = make_token_table(folder.path());
    return std::string(table.text(4)).append(table.text(6));
  };
  BOOST_TEST(added_text("true") == "[um]");
  BOOST_TEST(added_text("false").empty());
}

BOOST_AUTO_TEST_CASE(reads_tekken) {
  const test::ScratchFolder folder;
  write_whole_file(folder / "tekken.json", R"({
    "config": {"default_vocab_size": 8, "default_num_special_tokens": 5},
    "vocab": [{"rank": 0, "token_bytes": "AA=="}, {"rank": 1, "token_bytes": "5L0="},
      {"rank": 2, "token_bytes": "IEhp"}, {"rank": 3, "token_bytes": "IEhv"}]})");
  const TokenTable table = make_token_table(folder.path());
  BOOST_TEST(table.count() == 8);
  BOOST_TEST(table.end_id() == 2);
  BOOST_TEST(table.text(5) == "\0"s);
  BOOST_TEST(table.text(6) == "\xE4\xBD");
  BOOST_TEST(table.text(7) == " Hi");
}

BOOST_AUTO_TEST_CASE(refuses_padding_within_a_tekken_token) {
  const test::ScratchFolder folder;
  write_whole_file(folder / "tekken.json", R"({
    "config": {"default_vocab_size": 6, "default_num_special_tokens": 5},
    "vocab": [{"rank": 0, "token_bytes": "YQ==YQ=="}]})");
  BOOST_TEST(test::is_unavailable({"Base64"}, [&] { make_token_table(folder.path()); }));
}

BOOST_AUTO_TEST_CASE(refuses_a_tokenizer_that_no_table_can_stand_for) {
  const test::ScratchFolder folder;
  const auto refuses = [&](std::string_view cause, const std::string& rest) {
    write_whole_file(folder / "t.json", R"({"model": {"vocab": {"a": 0}, "merges": []})" + rest);
    return test::is_unavailable({"t.json", cause}, [&] { make_token_table(folder / "t.json"); });
  };
  BOOST_TEST(refuses("byte-level", R"(, "decoder": {"type": "Metaspace"}})"));
  BOOST_TEST(refuses("end a text", "}"));
  BOOST_TEST(refuses("five special", R"(, "added_tokens": [{"id": 1, "content": "</s>"}]})"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::text
