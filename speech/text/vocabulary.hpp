#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace troupe::speech {

/// Ids lie below this. Whisper has 51,866; the limit bounds what a damaged file can allocate.
inline constexpr int max_token_ids = 1 << 20;

/// The tables of a byte-level BPE tokenizer.
struct Vocabulary {
  struct Extent {
    std::uint32_t start = 0;
    std::uint32_t length = 0;
  };
  struct Merge {
    std::pair<int, int> parts;
    int rank;  ///< The lowest is applied first.
    int merged;
  };

  std::string token_bytes;      ///< Every token's bytes, joined.
  std::vector<Extent> extents;  ///< Where each id lies in `token_bytes`.
  std::array<std::optional<int>, 256> byte_ids;
  std::vector<Merge> merges;  ///< Sorted by their parts.
  std::map<std::string, int, std::less<>> added_ids;
};

/// Reads tokenizer.json or, without one, vocab.json, merges.txt and any added_tokens.json.
/// Throws an `Error` that names the file at fault.
Vocabulary read_vocabulary(const std::filesystem::path& folder);

}  // namespace troupe::speech
