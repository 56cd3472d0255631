#include "text/tokenizer.hpp"

#include <algorithm>
#include <cstddef>
#include <queue>
#include <utility>

#include "text/utf8.hpp"
#include "text/word_splitter.hpp"

namespace troupe::text {
namespace {

/// Merges one word's bytes into tokens: the lowest rank first, and the leftmost among equals.
/// A linked list and a heap keep that at n log n, however long the word.
class WordMerger {
 public:
  WordMerger(const Vocabulary& vocabulary, std::string_view word) : merges_(vocabulary.merges) {
    for (const unsigned char byte : word) {
      const auto position = std::ssize(symbols_);
      if (const auto id = vocabulary.byte_ids[byte])
        symbols_.push_back({*id, position - 1, position + 1});
    }
    for (std::ptrdiff_t position = 0; position < std::ssize(symbols_); ++position) offer(position);
  }

  void append_tokens(std::vector<int>& ids) {
    while (!offers_.empty()) {
      const auto [rank, position] = offers_.top();
      offers_.pop();
      // An offer is out of date if one of its two symbols has been merged since.
      const auto* merge = merge_at(position);
      if (merge != nullptr && merge->rank == rank) absorb_next(position, merge->merged);
    }
    for (const Symbol& symbol : symbols_)
      if (symbol.id != absorbed) ids.push_back(symbol.id);
  }

 private:
  static constexpr int absorbed = -1;

  struct Symbol {
    int id;
    std::ptrdiff_t previous;
    std::ptrdiff_t next;
  };
  using RankAndPosition = std::pair<int, std::ptrdiff_t>;

  /// The rule, if any, that joins the symbol at `position` to the next.
  const Vocabulary::Merge* merge_at(std::ptrdiff_t position) const {
    if (position < 0 || symbols_[position].next == std::ssize(symbols_)) return nullptr;
    const std::pair parts(symbols_[position].id, symbols_[symbols_[position].next].id);
    const auto found = std::ranges::lower_bound(merges_, parts, {}, &Vocabulary::Merge::parts);
    return found != merges_.end() && found->parts == parts ? &*found : nullptr;
  }

  void offer(std::ptrdiff_t position) {
    if (const auto* merge = merge_at(position)) offers_.emplace(merge->rank, position);
  }

  void absorb_next(std::ptrdiff_t position, int merged) {
    Symbol& left = symbols_[position];
    Symbol& right = symbols_[left.next];
    left.id = merged;
    left.next = right.next;
    right.id = absorbed;
    if (left.next < std::ssize(symbols_)) symbols_[left.next].previous = position;
    offer(left.previous);
    offer(position);
  }

  const std::vector<Vocabulary::Merge>& merges_;
  std::vector<Symbol> symbols_;
  std::priority_queue<RankAndPosition, std::vector<RankAndPosition>, std::greater<>> offers_;
};

}  // namespace

std::vector<int> Tokenizer::encode(std::string_view text) const {
  const std::string valid = valid_utf8(text);
  std::vector<int> ids;
  for (const std::string_view word : split_for_bpe(valid))
    WordMerger(*vocabulary_, word).append_tokens(ids);
  return ids;
}

std::optional<int> Tokenizer::added_token(std::string_view spelling) const {
  const auto found = vocabulary_->added_ids.find(spelling);
  if (found == vocabulary_->added_ids.end()) return std::nullopt;
  return found->second;
}

}  // namespace troupe::text
