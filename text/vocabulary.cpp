#include "text/vocabulary.hpp"

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <string_view>

#include "hub/files/json_file.hpp"
#include "hub/files/model_file.hpp"
#include "text/tekken.hpp"

namespace troupe::text {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

/// The files spell each byte as one visible character: itself if that is visible in Latin-1, and
/// otherwise the next unused one from U+0100. This maps those characters back; others give -1.
constexpr auto byte_of_character = [] {
  std::array<int, 0x144> bytes{};
  bytes.fill(-1);
  int next_unused = 0x100;
  for (int byte = 0; byte < 256; ++byte) {
    const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    bytes[visible ? byte : next_unused++] = byte;
  }
  return bytes;
}();

/// Nothing if `spelling`, which is valid UTF-8, has a character that stands for no byte.
std::optional<std::string> spelled_bytes(std::string_view spelling) {
  std::string bytes;
  for (std::size_t i = 0; i < spelling.size(); ++i) {
    std::size_t character = static_cast<unsigned char>(spelling[i]);
    if (character >= 0xE0) return std::nullopt;
    if (character >= 0x80) character = ((character & 0x1F) << 6) | (spelling[++i] & 0x3F);
    if (character >= byte_of_character.size() || byte_of_character[character] < 0)
      return std::nullopt;
    bytes += static_cast<char>(byte_of_character[character]);
  }
  return bytes;
}

int token_id(const json::value* id, std::string_view spelling, const fs::path& file) {
  if (id == nullptr || !id->is_int64() || id->get_int64() < 0 || id->get_int64() >= max_token_ids)
    throw hub::file_error(file, "token \"" + std::string(spelling) + "\" has no valid id");
  return static_cast<int>(id->get_int64());
}

/// Such as "<|endoftext|>".
bool is_spelled_as_special(std::string_view spelling) {
  return spelling.starts_with("<|") && spelling.ends_with("|>");
}

/// Whether a description of an added token has "special": false. Whisper's timestamps, such as
/// "<|1.20|>", have that too, but are no text.
bool is_added_text(std::string_view spelling, const json::value* description) {
  const json::value* special = hub::member(description, "special");
  const bool is_timestamp = is_spelled_as_special(spelling) &&
                            spelling.find_first_not_of("0123456789.", 2) == spelling.size() - 2;
  return special != nullptr && *special == false && !is_timestamp;
}

void add_tokens(Vocabulary& vocabulary, const json::object& ids, const fs::path& file) {
  if (ids.empty()) throw hub::file_error(file, "its vocabulary is empty");
  vocabulary.table.entries.reserve(ids.size());
  for (const auto& entry : ids) {
    const std::string_view spelling = entry.key();
    const int id = token_id(&entry.value(), spelling, file);
    // vocab.json holds <|endoftext|> with nothing to mark it, and added_tokens.json leaves it out.
    if (is_spelled_as_special(spelling)) {
      vocabulary.add_special(spelling, id);
      continue;
    }
    const auto spelled = spelled_bytes(spelling);
    if (spelled && spelled->size() == 1)
      vocabulary.byte_ids[static_cast<unsigned char>(spelled->front())] = id;
    vocabulary.table.set(id, spelled ? *spelled : spelling);
  }
}

struct MergeSpelling {
  std::string_view left;
  std::string_view right;
};

MergeSpelling parse_merge_line(std::string_view line, const fs::path& file) {
  const std::size_t space = line.find(' ');
  if (space == std::string_view::npos) throw hub::file_error(file, "a merge is not two tokens");
  return {line.substr(0, space), line.substr(space + 1)};
}

MergeSpelling parse_merge_entry(const json::value& entry, const fs::path& file) {
  if (entry.is_string()) return parse_merge_line(entry.get_string(), file);
  const auto* pair = entry.if_array();
  if (pair == nullptr || pair->size() != 2 || !pair->front().is_string() ||
      !pair->back().is_string())
    throw hub::file_error(file, "a merge is not two tokens");
  return {pair->front().get_string(), pair->back().get_string()};
}

/// `ids` has been through `add_tokens`, which checked its values.
void add_merge(Vocabulary& vocabulary, MergeSpelling merge, const json::object& ids,
               const fs::path& file) {
  const int rank = static_cast<int>(vocabulary.merges.size());
  const auto id_of = [&](std::string_view spelling) {
    const auto* id = ids.if_contains(spelling);
    if (id == nullptr)
      throw hub::file_error(file, "merge " + std::to_string(rank + 1) +
                                      " needs a token that is not in the vocabulary");
    return static_cast<int>(id->get_int64());
  };
  vocabulary.merges.push_back({{id_of(merge.left), id_of(merge.right)},
                               rank,
                               id_of(std::string(merge.left).append(merge.right))});
}

Vocabulary read_single_file(const json::object& root, const fs::path& file) {
  const auto* ids = hub::member(root.if_contains("model"), "vocab");
  const auto* merges = hub::member(root.if_contains("model"), "merges");
  if (ids == nullptr || !ids->is_object() || merges == nullptr || !merges->is_array())
    throw hub::file_error(file, "not a BPE tokenizer: it lacks model.vocab or model.merges");
  // Other kinds spell spaces and bytes in other ways, so their text would come out wrong.
  const auto* decoder = root.if_contains("decoder");
  if (decoder != nullptr && decoder->is_object() &&
      json::serialize(*decoder).find("\"ByteLevel\"") == std::string::npos)
    throw hub::file_error(file,
                          "not a byte-level tokenizer, which is the only kind that can be read");

  Vocabulary vocabulary;
  add_tokens(vocabulary, ids->get_object(), file);
  for (const auto& entry : merges->get_array())
    add_merge(vocabulary, parse_merge_entry(entry, file), ids->get_object(), file);

  const auto* added = root.if_contains("added_tokens");
  if (added == nullptr || !added->is_array()) return vocabulary;
  for (const auto& token : added->get_array()) {
    const auto* content = hub::member(&token, "content");
    if (content == nullptr || !content->is_string())
      throw hub::file_error(file, "an added token has no content");
    const std::string_view spelling = content->get_string();
    const int id = token_id(hub::member(&token, "id"), spelling, file);
    is_added_text(spelling, &token) ? vocabulary.add_text(spelling, id)
                                    : vocabulary.add_special(spelling, id);
  }
  return vocabulary;
}

/// added_tokens.json does not say which are special. tokenizer_config.json may, and otherwise their
/// spelling does.
void read_added_tokens(Vocabulary& vocabulary, const fs::path& folder) {
  const fs::path file = folder / "added_tokens.json";
  if (!hub::file_exists(file)) return;
  const fs::path config_file = folder / "tokenizer_config.json";
  const json::object config =
      hub::file_exists(config_file) ? hub::read_json_object(config_file) : json::object();
  for (const auto& entry : hub::read_json_object(file)) {
    const std::string_view spelling = entry.key();
    const int id = token_id(&entry.value(), spelling, file);
    const auto* described =
        hub::member(config.if_contains("added_tokens_decoder"), std::to_string(id));
    const bool is_text = described != nullptr ? is_added_text(spelling, described)
                                              : !is_spelled_as_special(spelling);
    is_text ? vocabulary.add_text(spelling, id) : vocabulary.add_special(spelling, id);
  }
}

Vocabulary read_three_files(const fs::path& folder) {
  Vocabulary vocabulary;
  const json::object ids = hub::read_json_object(folder / "vocab.json");
  add_tokens(vocabulary, ids, folder / "vocab.json");

  const fs::path merges_file = folder / "merges.txt";
  const std::string merges = hub::read_text_file(merges_file);
  for (std::size_t start = 0; start < merges.size();) {
    const std::size_t end = std::min(merges.find_first_of("\r\n", start), merges.size());
    const std::string_view line = std::string_view(merges).substr(start, end - start);
    if (!line.empty() && !line.starts_with("#version"))
      add_merge(vocabulary, parse_merge_line(line, merges_file), ids, merges_file);
    start = end + 1;
  }
  read_added_tokens(vocabulary, folder);
  return vocabulary;
}

Vocabulary with_merges_sorted(Vocabulary vocabulary) {
  // Of two equal merges the later one counts, as in the reference, so it is put first.
  std::ranges::sort(vocabulary.merges, {},
                    [](const auto& merge) { return std::pair(merge.parts, -merge.rank); });
  return vocabulary;
}

}  // namespace

void Vocabulary::add_special(std::string_view spelling, int id) {
  added_ids[std::string(spelling)] = id;
  table.set_hidden(id, spelling);
}

void Vocabulary::add_text(std::string_view spelling, int id) {
  added_ids[std::string(spelling)] = id;
  // One that the vocabulary already has keeps its bytes.
  if (table.text(id).empty()) table.set(id, spelling);
}

Vocabulary read_vocabulary_file(const fs::path& file) {
  const json::object root = hub::read_json_object(file);
  return is_tekken(root) ? read_tekken(root, file)
                         : with_merges_sorted(read_single_file(root, file));
}

TokenTable read_sentence_pieces(const fs::path& file) {
  const json::object root = hub::read_json_object(file);
  const auto* ids = hub::member(root.if_contains("model"), "vocab");
  const auto* decoder = hub::member(root.if_contains("decoder"), "type");
  if (ids == nullptr || !ids->is_object() || decoder == nullptr || *decoder != "Metaspace")
    throw hub::file_error(file,
                          "not this model's kind of tokenizer, which has a Metaspace decoder");
  constexpr std::string_view space = "▁";
  TokenTable table;
  for (const auto& entry : ids->get_object()) {
    std::string piece = entry.key();
    const int id = token_id(&entry.value(), piece, file);
    for (std::size_t at = piece.find(space); at != std::string::npos; at = piece.find(space, at))
      piece.erase(at, space.size() - 1).at(at) = ' ';
    const bool is_name = piece.starts_with('<') && piece.ends_with('>');
    is_name ? table.set_hidden(id, piece) : table.set(id, piece);
  }
  return table;
}

Vocabulary read_vocabulary(const fs::path& folder) {
  const fs::path single_file = folder / "tokenizer.json";
  const bool has_single_file = hub::file_exists(single_file);
  if (!has_single_file && !hub::file_exists(folder / "vocab.json"))
    throw hub::file_error(single_file,
                          "no such file, and no vocab.json either; a fine-tuned model can use the "
                          "tokenizer.json of the model that it was trained from");
  return with_merges_sorted(has_single_file
                                ? read_single_file(hub::read_json_object(single_file), single_file)
                                : read_three_files(folder));
}

}  // namespace troupe::text
