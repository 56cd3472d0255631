#include <algorithm>
#include <cstring>

#include "tests/fuzz/fuzz.hpp"
#include "text/token_decoder.hpp"
#include "text/token_table_file.hpp"
#include "troupe/error.hpp"

namespace troupe::fuzz {
namespace {

void check_table(std::string_view bytes) {
  std::shared_ptr<const text::TokenTable> table;
  try {
    table = std::make_shared<text::TokenTable>(text::parse_token_table(bytes, "table"));
  } catch (const Error& error) {
    require(error.code() == ErrorCode::model_unavailable, "a bad file is the model's fault");
    return;
  }
  require(token_table_bytes(*table) == std::string(bytes).replace(40, 128, 128, '\0'),
          "a table is written as it was read, but for the reserved bytes");

  text::TokenDecoder decoder(table, text::TokenDecoder::EndToken::is_ignored);
  std::string pieces;
  std::string text;
  for (int id = 0; id < std::min(table->count() + 1, table->model_count); ++id) {
    pieces += table->text(id);
    text += decoder.push(id);
  }
  text += decoder.finish();
  require(text == text::valid_utf8(pieces), "the text does not depend on where pieces split");
  require(decoder.text_bytes() == std::ssize(text), "all text is counted");
}

}  // namespace

// Also with a byte count that fits the input's length, which chance would seldom give.
void try_input(std::string_view input) {
  check_table(input);
  if (input.size() < 20) return;
  std::string file(input);
  std::uint32_t count = 0;
  std::memcpy(&count, &file[8], sizeof count);
  const std::uint32_t byte_count = file.size() - 172 - 5 * count;
  std::memcpy(&file[16], &byte_count, sizeof byte_count);
  check_table(file);
}

}  // namespace troupe::fuzz
