#include "speech/text/word_splitter.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <memory>

#include "troupe/error.hpp"

namespace troupe::speech {
namespace {

/// GPT-2's rule, on which the vocabulary was trained. White space is named by its property,
/// because PCRE2's \s also takes U+180E, which the reference tokenizer's does not.
constexpr std::string_view piece_pattern =
    R"('(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\p{White_Space}\p{L}\p{N}]+)"
    R"(|\p{White_Space}+(?!\P{White_Space})|\p{White_Space}+)";

using Pattern = std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)>;
using Match = std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)>;

Pattern compile_pattern() {
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  Pattern pattern(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(piece_pattern.data()), piece_pattern.size(),
                    PCRE2_UTF | PCRE2_ANCHORED, &error, &error_offset, nullptr),
      &pcre2_code_free);
  if (!pattern) throw Error(ErrorCode::internal, "the tokenizer needs PCRE2 10.40 with Unicode");
  return pattern;
}

}  // namespace

std::vector<std::string_view> split_for_bpe(std::string_view text) {
  static const Pattern pattern = compile_pattern();
  const Match match(pcre2_match_data_create(1, nullptr), &pcre2_match_data_free);
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    // Checking the rest of the text again for every piece would take quadratic time.
    if (pcre2_match(pattern.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0,
                    PCRE2_NO_UTF_CHECK, match.get(), nullptr) < 0)
      throw Error(ErrorCode::internal, "the tokenizer could not split a text into words");
    const std::size_t length = pcre2_get_ovector_pointer(match.get())[1];
    pieces.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return pieces;
}

}  // namespace troupe::speech
