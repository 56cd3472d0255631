#include "text/aloud/word_ranges.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "text/aloud/phonemes.hpp"

namespace troupe::text {
namespace {

/// A path strays at most this far from the diagonal, so a long sentence takes linear time.
constexpr std::ptrdiff_t widest_stray = 100;

/// A phoneme, or a space for any pause. `origin` is its place in the sentence, or its word.
struct Symbol {
  char32_t code;
  std::size_t origin;
};

bool is_stress(char32_t code) { return code == U'ˈ' || code == U'ˌ'; }

/// Stress is left out, since it is what differs most between a word alone and in a sentence.
void add_symbol(char32_t code, std::size_t origin, std::vector<Symbol>& symbols) {
  if (is_stress(code) || code == phoneme_tie) return;
  if (std::u32string_view(U".?!,:;").find(code) != std::u32string_view::npos) code = ' ';
  if (code != ' ' || (!symbols.empty() && symbols.back().code != ' '))
    symbols.push_back({code, origin});
}

enum class Edit : std::uint8_t { pair, skip_said, skip_expected };

/// For each start of `said`, a row, and each start of `expected` near the diagonal, a column: the
/// cheapest way to turn one into the other. Neither text is empty.
class EditTable {
 public:
  EditTable(std::span<const Symbol> said, std::span<const Symbol> expected)
      : said_(said),
        expected_(expected),
        reach_(std::min(columns(), widest_stray + columns() / rows())),
        cells_((rows() + 1) * (2 * reach_ + 1)) {
    for (std::ptrdiff_t row = 0; row <= rows(); ++row) {
      const std::ptrdiff_t last = std::min(columns(), diagonal(row) + reach_);
      for (auto column = std::max<std::ptrdiff_t>(0, diagonal(row) - reach_); column <= last;
           ++column)
        cells_[index(row, column)] = cheapest(row, column);
    }
  }

  std::vector<Edit> edits() const {
    std::vector<Edit> path;
    for (std::ptrdiff_t row = rows(), column = columns(); row > 0 || column > 0;) {
      path.push_back(cells_[index(row, column)].second);
      if (path.back() != Edit::skip_expected) --row;
      if (path.back() != Edit::skip_said) --column;
    }
    std::ranges::reverse(path);
    return path;
  }

 private:
  using Cell = std::pair<int, Edit>;  // The cost, and the last edit.
  static constexpr int never = std::numeric_limits<int>::max() / 2;

  std::ptrdiff_t rows() const { return std::ssize(said_); }
  std::ptrdiff_t columns() const { return std::ssize(expected_); }
  std::ptrdiff_t diagonal(std::ptrdiff_t row) const { return row * columns() / rows(); }
  std::ptrdiff_t index(std::ptrdiff_t row, std::ptrdiff_t column) const {
    return row * (2 * reach_ + 1) + column - diagonal(row) + reach_;
  }

  int cost(std::ptrdiff_t row, std::ptrdiff_t column) const {
    if (row < 0 || column < 0 || std::abs(column - diagonal(row)) > reach_) return never;
    return cells_[index(row, column)].first;
  }

  Cell cheapest(std::ptrdiff_t row, std::ptrdiff_t column) const {
    if (row == 0 && column == 0) return {0, Edit::pair};
    const Cell skip = std::min(Cell{cost(row - 1, column) + 2, Edit::skip_said},
                               Cell{cost(row, column - 1) + 2, Edit::skip_expected});
    if (row == 0 || column == 0) return skip;
    const char32_t one = said_[row - 1].code;
    const char32_t other = expected_[column - 1].code;
    if ((one == ' ') != (other == ' ')) return skip;
    return std::min(skip, Cell{cost(row - 1, column - 1) + (one == other ? 0 : 3), Edit::pair});
  }

  std::span<const Symbol> said_;
  std::span<const Symbol> expected_;
  std::ptrdiff_t reach_;
  std::vector<Cell> cells_;
};

}  // namespace

std::vector<PhonemeRange> find_words(std::u32string_view phonemes,
                                     std::span<const std::u32string> alone) {
  std::vector<Symbol> said;
  for (std::size_t at = 0; at < phonemes.size(); ++at) add_symbol(phonemes[at], at, said);
  add_symbol(' ', phonemes.size(), said);
  std::vector<Symbol> expected;
  for (std::size_t word = 0; word < alone.size(); ++word) {
    for (const char32_t code : alone[word] + U' ') add_symbol(code, word, expected);
  }
  std::vector<PhonemeRange> ranges(alone.size());
  if (said.empty() || expected.empty()) return ranges;

  std::size_t row = 0;
  std::size_t column = 0;
  for (const Edit edit : EditTable(said, expected).edits()) {
    // A space counts to the word before it, and so does a phoneme added just before that space.
    if (edit != Edit::skip_expected && said[row].code != ' ') {
      PhonemeRange& range = ranges[expected[std::min(column, expected.size() - 1)].origin];
      const std::size_t at = said[row].origin;
      if (range.end == 0) range.begin = at > 0 && is_stress(phonemes[at - 1]) ? at - 1 : at;
      range.end = at + 1;
    }
    if (edit != Edit::skip_expected) ++row;
    if (edit != Edit::skip_said) ++column;
  }
  for (std::size_t word = 1; word < ranges.size(); ++word) {
    if (ranges[word].end == 0) ranges[word] = {ranges[word - 1].end, ranges[word - 1].end};
  }
  return ranges;
}

}  // namespace troupe::text
