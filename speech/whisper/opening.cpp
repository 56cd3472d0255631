#include "speech/whisper/opening.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace troupe::speech {
namespace {

constexpr std::size_t most_pieces_held = 6;

struct Tally {
  std::string leader;
  std::size_t words = 0;
  bool unanimous = true;
};

Tally tally(const std::vector<PieceText>& texts) {
  std::map<std::string, std::size_t> words;
  Tally result;
  for (const PieceText& text : texts) {
    if (text.words.empty()) continue;
    const std::size_t count = words[text.language] += text.words.size();
    if (count > result.words) result = {text.language, count};
  }
  result.unanimous = words.size() <= 1;
  return result;
}

}  // namespace

void Opening::decide() {
  const Tally result = tally(texts_);
  language_ = result.leader;
  if (result.unanimous) pieces_.clear();
  awaits_repeat_ = !pieces_.empty();
  if (awaits_repeat_) texts_.clear();
}

std::optional<audio::Piece> Opening::take_repeat(bool input_ended) {
  if (language_.empty()) {
    if (!texts_.empty() && !input_ended && pieces_.size() < most_pieces_held) return std::nullopt;
    decide();  // With no word so far, that only lets the pieces go.
  }
  awaits_repeat_ = false;
  if (pieces_.empty()) return std::nullopt;
  audio::Piece piece = std::move(pieces_.front());
  pieces_.pop_front();
  return piece;
}

void Opening::note_new_piece(const audio::Piece& piece, bool is_last) {
  if (language_.empty() && (!is_last || !pieces_.empty())) pieces_.push_back(piece);
}

std::vector<PieceText> Opening::hear(PieceText text) {
  if (awaits_repeat_) return {};
  texts_.push_back(std::move(text));
  if (language_.empty()) {
    const std::size_t words = tally(texts_).words;
    if (words > 0 && words < words_that_tell_a_language) return {};
    if (words > 0) decide();
  }
  return std::exchange(texts_, {});
}

std::vector<PieceText> Opening::finish() {
  if (language_.empty()) language_ = tally(texts_).leader;
  return std::exchange(texts_, {});
}

}  // namespace troupe::speech
