#include "text/word_splitter.hpp"

#include "text/pattern.hpp"

namespace troupe::text {
namespace {

/// GPT-2's rule, on which the vocabulary was trained. White space is named by its property,
/// because PCRE2's \s also takes U+180E, which the reference tokenizer's does not. Letters are
/// those that PCRE2 knows, so the two can split differently beside a very new character.
constexpr std::string_view piece_pattern =
    R"('(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\p{White_Space}\p{L}\p{N}]+)"
    R"(|\p{White_Space}+(?!\P{White_Space})|\p{White_Space}+)";

}  // namespace

std::vector<std::string_view> split_for_bpe(std::string_view text) {
  static const Pattern pattern(piece_pattern);
  std::vector<std::string_view> pieces;
  // Some alternative takes any character.
  for (; !text.empty(); text.remove_prefix(pieces.back().size()))
    pieces.push_back(pattern.find(text).at(0));
  return pieces;
}

}  // namespace troupe::text
