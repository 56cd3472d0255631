#include "text/token_table_maker.hpp"

#include <algorithm>
#include <ranges>

#include "hub/files/json_file.hpp"
#include "hub/files/model_file.hpp"
#include "text/token_table_file.hpp"
#include "text/vocabulary.hpp"

namespace troupe::text {
namespace {

namespace fs = std::filesystem;

/// For each special id, the names that Qwen, Mistral and Whisper give it. The first found counts.
const std::array<std::vector<std::string_view>, 5> special_names{{
    {"[STREAMING_PAD]"},
    {"[STREAMING_WORD]"},
    {"<|im_start|>", "<s>", "<|startoftranscript|>"},
    {"<|im_end|>", "</s>", "<|endoftext|>"},
    {"<pad>", "<|endoftext|>"},
}};

/// A tokenizer that does not flag even its own markers as special says nothing by that flag. All
/// its added tokens are then hidden, or a stream's text would be full of markers.
void hide_unflagged_markers(Vocabulary& vocabulary) {
  const auto is_unflagged = [&](std::string_view name) {
    const auto found = vocabulary.added_ids.find(name);
    return found != vocabulary.added_ids.end() && !vocabulary.table.is_hidden(found->second);
  };
  if (std::ranges::none_of(std::views::join(special_names), is_unflagged)) return;
  for (const auto& [name, id] : vocabulary.added_ids) vocabulary.table.set_hidden(id, name);
}

void choose_special_ids(Vocabulary& vocabulary, const fs::path& file) {
  TokenTable& table = vocabulary.table;
  const auto offer = [&](int& special, int id) {
    if (special < 0 && table.is_hidden(id) && std::ranges::count(table.special_ids, id) == 0)
      special = id;
  };
  for (std::size_t role = 0; role < special_names.size(); ++role) {
    for (const std::string_view name : special_names[role]) {
      const auto found = vocabulary.added_ids.find(name);
      if (found != vocabulary.added_ids.end()) offer(table.special_ids[role], found->second);
    }
  }
  if (table.end_id() < 0)
    throw hub::file_error(file, "it has no token to end a text: <|im_end|>, </s> or <|endoftext|>");
  // The format wants five, and any hidden token will do for the others.
  for (int& special : table.special_ids) {
    for (int id = 0; id < table.count() && special < 0; ++id) offer(special, id);
    if (special < 0) throw hub::file_error(file, "a token table needs five special tokens");
  }
}

std::optional<int> configured_size(const fs::path& file) {
  if (!hub::file_exists(file)) return std::nullopt;
  const boost::json::object config = hub::read_json_object(file);
  const auto* size = hub::member(config.if_contains("text_config"), "vocab_size");
  if (size == nullptr) size = config.if_contains("vocab_size");
  if (size == nullptr) return std::nullopt;
  if (!size->is_int64() || size->get_int64() < 1 || size->get_int64() > max_token_ids)
    throw hub::file_error(file, "vocab_size is not a whole number from 1 to 262144");
  return static_cast<int>(size->get_int64());
}

fs::path tokenizer_file(const fs::path& path) {
  if (hub::file_exists(path / "tekken.json")) return path / "tekken.json";
  std::error_code ignored;
  return fs::is_directory(path, ignored) ? path / "tokenizer.json" : path;
}

}  // namespace

TokenTable make_token_table(const fs::path& path, std::optional<int> vocabulary_size) {
  const fs::path tokenizer = tokenizer_file(path);
  Vocabulary vocabulary = read_vocabulary_file(tokenizer);
  hide_unflagged_markers(vocabulary);
  choose_special_ids(vocabulary, tokenizer);
  if (!vocabulary_size) vocabulary_size = configured_size(tokenizer.parent_path() / "config.json");
  vocabulary.table.model_count = vocabulary_size.value_or(vocabulary.table.count());
  // Reading it back applies the format's limits.
  return parse_token_table(token_table_bytes(vocabulary.table), tokenizer);
}

}  // namespace troupe::text
