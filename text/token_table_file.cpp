#include "text/token_table_file.hpp"

#include <algorithm>
#include <ranges>

#include "base/digest/digest.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::text {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "A8TOK001";
constexpr std::size_t reserved_bytes = 128;
constexpr std::uint64_t header_bytes = 168;
constexpr std::uint64_t max_file_bytes = 16 << 20;
constexpr std::uint32_t max_piece_bytes = 4096;

std::uint32_t take_number(std::string_view& bytes) {
  std::uint32_t number = 0;
  for (const unsigned char byte : std::views::reverse(bytes.substr(0, 4)))
    number = number << 8 | byte;
  bytes.remove_prefix(4);
  return number;
}

void append_number(std::string& bytes, std::uint64_t number) {
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(number >> shift);
}

void check_size(std::uint64_t size, const fs::path& file) {
  if (size < header_bytes) throw hub::file_error(file, "too short for a token table");
  if (size > max_file_bytes)
    throw hub::file_error(file, "too large for a token table, at over 16 MiB");
}

/// `bytes` are the offsets, flags and pieces of `count` tokens.
void read_entries(TokenTable& table, std::string_view bytes, std::size_t count,
                  const fs::path& file) {
  const std::string_view flags = bytes.substr(4 * (count + 1), count);
  table.pieces = bytes.substr(4 * (count + 1) + count);
  table.entries.reserve(count);
  std::uint32_t start = take_number(bytes);
  if (start != 0) throw hub::file_error(file, "its first offset is not 0");
  for (const char flag : flags) {
    const auto fault = [&](const char* cause) {
      return hub::file_error(file, "token " + std::to_string(table.count()) + cause);
    };
    const std::uint32_t end = take_number(bytes);
    if (end <= start || end - start > max_piece_bytes) throw fault(" is not 1 to 4096 bytes long");
    if (flag != 0 && flag != 1) throw fault(" has a flag that is neither 0 nor 1");
    table.entries.push_back({start, end - start, flag == 1});
    start = end;
  }
  if (start != table.pieces.size())
    throw hub::file_error(file, "its last offset is not its byte count");
}

}  // namespace

TokenTable read_token_table(const fs::path& file) {
  const hub::ModelFile content(file);
  check_size(content.size(), file);
  return parse_token_table(content.read_text(0, content.size()), file);
}

TokenTable parse_token_table(std::string_view bytes, const fs::path& source) {
  check_size(bytes.size(), source);
  if (!bytes.starts_with(magic))
    throw hub::file_error(source, "not a token table: it does not start with A8TOK001");
  TokenTable table;
  std::string_view header = bytes.substr(magic.size());
  const std::uint64_t count = take_number(header);
  const std::uint64_t model_count = take_number(header);
  const std::uint64_t length = header_bytes + 4 * (count + 1) + count + take_number(header);
  if (count < table.special_ids.size() || count > model_count || model_count > max_token_ids) {
    throw hub::file_error(source, "it has " + std::to_string(count) +
                                      " tokens for a vocabulary of " + std::to_string(model_count) +
                                      ", where 5 <= tokens <= vocabulary <= 262144 must hold");
  }
  if (length != bytes.size()) {
    throw hub::file_error(source, "it has " + std::to_string(bytes.size()) +
                                      " bytes, and its header says " + std::to_string(length));
  }
  table.model_count = static_cast<int>(model_count);
  read_entries(table, bytes.substr(header_bytes), count, source);
  for (int& special : table.special_ids) {
    const std::uint32_t id = take_number(header);
    special = static_cast<int>(id);
    if (!table.is_hidden(special) || std::ranges::count(table.special_ids, special) > 1) {
      throw hub::file_error(
          source, "special id " + std::to_string(id) + " is repeated, or no hidden token");
    }
  }
  table.sha256 = Digest().add(bytes).hex();
  return table;
}

std::string token_table_bytes(const TokenTable& table) {
  std::string offsets;
  std::string flags;
  std::string pieces;
  append_number(offsets, 0);
  for (int id = 0; id < table.count(); ++id) {
    pieces += table.piece(id).empty() ? "?" : table.piece(id);
    append_number(offsets, pieces.size());
    flags += static_cast<char>(table.text(id).empty());
  }
  std::string bytes(magic);
  append_number(bytes, table.count());
  append_number(bytes, table.model_count);
  append_number(bytes, pieces.size());
  for (const int id : table.special_ids) append_number(bytes, id);
  return bytes.append(reserved_bytes, '\0').append(offsets).append(flags).append(pieces);
}

}  // namespace troupe::text
