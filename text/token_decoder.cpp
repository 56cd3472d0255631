#include "text/token_decoder.hpp"

#include "troupe/error.hpp"

namespace troupe::text {

std::string TokenDecoder::push(int id) {
  if (id < 0 || id >= table_->model_count) {
    throw Error(ErrorCode::invalid_input, "token " + std::to_string(id) +
                                              " is outside the model's vocabulary of " +
                                              std::to_string(table_->model_count));
  }
  if (finished_) return {};
  if (id == table_->end_id() && end_token_ == EndToken::finishes) return finish();
  const std::string_view bytes = table_->text(id);
  if (bytes.empty()) return {};
  ++visible_tokens_;
  return counted(characters_.push(bytes));
}

std::string TokenDecoder::finish() {
  finished_ = true;
  return counted(characters_.finish());
}

std::string TokenDecoder::counted(std::string text) {
  text_bytes_ += std::ssize(text);
  return text;
}

}  // namespace troupe::text
