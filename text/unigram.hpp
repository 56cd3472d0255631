#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::text {

/// What a file says of a unigram model.
struct UnigramModel {
  struct Piece {
    std::string text;
    float score = 0;
    bool is_special = false;  ///< Such as "<s>", which no text may give.
  };

  std::vector<Piece> pieces;  ///< By id.
  int unknown = 0;
  bool falls_back_to_bytes = false;
  bool adds_first_space = false;
  bool uses_nfkc = false;
};

/// Reads a tokenizer.json, or else a model of SentencePiece. Throws an `Error` that names the file.
UnigramModel read_unigram_model(const std::filesystem::path& file);

/// SentencePiece's unigram tokenizer, which gives the likeliest pieces. For any number of threads.
class UnigramTokenizer {
 public:
  explicit UnigramTokenizer(const UnigramModel& model);

  /// `text` is valid UTF-8, and its only blanks are spaces.
  std::vector<std::int32_t> encode(std::string_view text) const;

 private:
  struct Entry {
    std::int32_t id;
    float score;
  };

  struct Way;

  std::string normalised(std::string_view text) const;
  std::vector<Way> best_ways(std::string_view marked) const;

  std::map<std::string, Entry, std::less<>> pieces_;
  std::size_t longest_ = 0;
  Entry unknown_;
  std::vector<std::int32_t> byte_ids_;  // Empty if an unknown character is not spelt in bytes.
  bool adds_first_space_;
  bool uses_nfkc_;
};

}  // namespace troupe::text
