#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "text/token_table.hpp"
#include "text/utf8.hpp"

namespace troupe::text {

/// Turns tokens into valid UTF-8 as they come. Text that it has returned is never revised.
class TokenDecoder {
 public:
  /// A live stream ignores the end token, or one of them would silence it for good.
  enum class EndToken { finishes, is_ignored };

  explicit TokenDecoder(std::shared_ptr<const TokenTable> table,
                        EndToken end_token = EndToken::finishes)
      : table_(std::move(table)), end_token_(end_token) {}

  /// The characters that this token completes; none once finished. Throws `Error` for an id that
  /// the model cannot have given.
  std::string push(int id);
  /// U+FFFD for an unfinished character, or nothing.
  std::string finish();

  bool finished() const { return finished_; }
  /// Whether a character is unfinished.
  bool holding() const { return characters_.holding(); }
  std::int64_t visible_tokens() const { return visible_tokens_; }
  /// The length of all the text that has been returned.
  std::int64_t text_bytes() const { return text_bytes_; }

 private:
  std::string counted(std::string text);

  std::shared_ptr<const TokenTable> table_;
  EndToken end_token_;
  Utf8Decoder characters_;
  bool finished_ = false;
  std::int64_t visible_tokens_ = 0;
  std::int64_t text_bytes_ = 0;
};

}  // namespace troupe::text
