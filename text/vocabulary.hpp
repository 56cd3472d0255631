#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "text/token_table.hpp"

namespace troupe::text {

/// The tables of a byte-level BPE tokenizer.
struct Vocabulary {
  struct Merge {
    std::pair<int, int> parts;
    int rank;  ///< The lowest is applied first.
    int merged;
  };

  TokenTable table;
  std::array<std::optional<int>, 256> byte_ids;
  std::vector<Merge> merges;  ///< Sorted by their parts.
  std::map<std::string, int, std::less<>> added_ids;

  /// Adds a token that stands for no text, or makes one so.
  void add_special(std::string_view spelling, int id);
  /// Adds a token that is written as it is spelled, such as a fine-tune's "[laughter]".
  void add_text(std::string_view spelling, int id);
};

/// Reads tokenizer.json or, without one, vocab.json, merges.txt, and any added_tokens.json with its
/// tokenizer_config.json. Throws an `Error` that names the file at fault.
Vocabulary read_vocabulary(const std::filesystem::path& folder);

/// Reads one file: a tokenizer.json, or a tekken.json, whose tokens can be decoded and no more.
Vocabulary read_vocabulary_file(const std::filesystem::path& file);

/// The tokens of a tokenizer.json that was made from a SentencePiece model, which spells a space
/// as "▁". They can be decoded, and no more.
TokenTable read_sentence_pieces(const std::filesystem::path& file);

}  // namespace troupe::text
