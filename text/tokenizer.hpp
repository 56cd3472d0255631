#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "text/vocabulary.hpp"

namespace troupe::text {

/// Byte-level BPE, as in GPT-2 and Whisper. Any thread may call any member.
class Tokenizer {
 public:
  /// Reads the files that `read_vocabulary` names.
  explicit Tokenizer(const std::filesystem::path& folder)
      : vocabulary_(std::make_shared<Vocabulary>(read_vocabulary(folder))) {}

  /// Never gives an added token: "<|endoftext|>" is thirteen ordinary characters. Invalid UTF-8
  /// is read as U+FFFD.
  std::vector<int> encode(std::string_view text) const;
  /// A token's bytes, which may be part of a character. Empty for special tokens and unknown ids.
  std::string_view bytes(int id) const { return vocabulary_->table.text(id); }
  /// For a `TokenDecoder`.
  std::shared_ptr<const TokenTable> table() const { return {vocabulary_, &vocabulary_->table}; }
  /// The id of a token such as "<|transcribe|>".
  std::optional<int> added_token(std::string_view spelling) const;

 private:
  std::shared_ptr<const Vocabulary> vocabulary_;
};

}  // namespace troupe::text
