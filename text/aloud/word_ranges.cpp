#include "text/aloud/word_ranges.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "text/aloud/phonemes.hpp"

namespace troupe::text {
namespace {

/// A path strays at most this far from the diagonal, so a long sentence takes linear time.
constexpr std::ptrdiff_t widest_stray = 200;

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

/// The edits that turn `expected` into `said`, from the last to the first.
std::vector<Edit> fewest_edits(std::span<const Symbol> said, std::span<const Symbol> expected) {
  const std::ptrdiff_t rows = std::ssize(said);
  const std::ptrdiff_t columns = std::ssize(expected);
  const std::ptrdiff_t reach = std::min(columns, widest_stray + columns / rows);
  const std::ptrdiff_t width = 2 * reach + 1;
  const auto first_column = [&](std::ptrdiff_t row) { return row * columns / rows - reach; };
  constexpr int never = std::numeric_limits<int>::max() / 2;

  std::vector<Edit> best((rows + 1) * width);
  std::vector<int> above(width, never);
  std::vector<int> costs(width);
  for (std::ptrdiff_t row = 0; row <= rows; ++row, above.swap(costs)) {
    const auto cost_above = [&](std::ptrdiff_t column) {
      const std::ptrdiff_t place = column - first_column(row - 1);
      return row > 0 && place >= 0 && place < width ? above[place] : never;
    };
    for (std::ptrdiff_t place = 0; place < width; ++place) {
      const std::ptrdiff_t column = first_column(row) + place;
      std::pair least{row == 0 && column == 0 ? 0 : never, Edit::pair};
      if (column >= 0 && column <= columns) {
        least = std::min(least, {cost_above(column) + 2, Edit::skip_said});
        if (place > 0) least = std::min(least, {costs[place - 1] + 2, Edit::skip_expected});
      }
      if (row > 0 && column > 0 && column <= columns) {
        const char32_t one = said[row - 1].code;
        const char32_t other = expected[column - 1].code;
        if ((one == ' ') == (other == ' '))
          least = std::min(least, {cost_above(column - 1) + (one == other ? 0 : 3), Edit::pair});
      }
      costs[place] = least.first;
      best[row * width + place] = least.second;
    }
  }

  std::vector<Edit> edits;
  for (std::ptrdiff_t row = rows, column = columns; row > 0 || column > 0;) {
    edits.push_back(best[row * width + column - first_column(row)]);
    if (edits.back() != Edit::skip_expected) --row;
    if (edits.back() != Edit::skip_said) --column;
  }
  return edits;
}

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

  const std::vector<Edit> edits = fewest_edits(said, expected);
  std::size_t row = 0;
  std::size_t column = 0;
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
    // A space counts to the word before it, and so does a phoneme added just before that space.
    if (*edit != Edit::skip_expected && said[row].code != ' ') {
      PhonemeRange& range = ranges[expected[std::min(column, expected.size() - 1)].origin];
      const std::size_t at = said[row].origin;
      if (range.end == 0) range.begin = at > 0 && is_stress(phonemes[at - 1]) ? at - 1 : at;
      range.end = at + 1;
    }
    if (*edit != Edit::skip_expected) ++row;
    if (*edit != Edit::skip_said) ++column;
  }
  for (std::size_t word = 1; word < ranges.size(); ++word) {
    if (ranges[word].end == 0) ranges[word] = {ranges[word - 1].end, ranges[word - 1].end};
  }
  return ranges;
}

}  // namespace troupe::text
