#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::text {

/// Ids lie below this. Whisper has 51,866; the limit bounds what a damaged file can allocate.
inline constexpr int max_token_ids = 1 << 18;

/// The bytes that each of a model's tokens stands for. Decoders share it, as a constant.
struct TokenTable {
  struct Entry {
    std::uint32_t start = 0;  ///< In `pieces`.
    std::uint32_t length = 0;
    bool hidden = true;  ///< Its piece is a name, and no text.
  };

  std::string pieces;
  std::vector<Entry> entries;  ///< By id. The model may have more ids, which give no text.
  int model_count = max_token_ids;
  /// Five hidden tokens, of which only `end_id` has a role; or all -1, if none has been chosen.
  std::array<int, 5> special_ids{-1, -1, -1, -1, -1};
  std::string sha256;  ///< Of the table's file, in hex, if it came from one.

  int count() const { return static_cast<int>(entries.size()); }
  int end_id() const { return special_ids[3]; }
  bool has(int id) const { return id >= 0 && id < count(); }
  bool is_hidden(int id) const { return has(id) && entries[id].hidden; }
  /// `id` is one that the table has.
  std::string_view piece(int id) const {
    return std::string_view(pieces).substr(entries[id].start, entries[id].length);
  }
  /// Perhaps part of a character. Empty for hidden tokens and unknown ids.
  std::string_view text(int id) const { return has(id) && !is_hidden(id) ? piece(id) : ""; }

  /// `id` lies below `max_token_ids`. Any ids that it skips are hidden and empty.
  void set(int id, std::string_view bytes);
  void set_hidden(int id, std::string_view name);

  /// Throws `Error` unless the table was made for a model of `vocabulary_size` ids, and has the
  /// tokens of its `prompt` as hidden ones.
  void require_match(int vocabulary_size, std::span<const int> prompt) const;
};

}  // namespace troupe::text
