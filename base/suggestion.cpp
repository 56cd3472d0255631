#include "base/suggestion.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "base/ascii.hpp"

namespace troupe::base {
namespace {

constexpr std::size_t most_slips = 2;
/// A word may have one slip for this many letters. Shorter words are like too many names.
constexpr std::size_t letters_for_a_slip = 3;

/// A slip adds, drops or changes a letter, or swaps two that are neighbours.
std::size_t slips_between(std::string_view word, std::string_view name) {
  std::vector<std::size_t> row(name.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t i = 1; i <= word.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= name.size(); ++j) {
      const std::size_t change = word[i - 1] == name[j - 1] ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      if (i > 1 && j > 1 && word[i - 1] == name[j - 2] && word[i - 2] == name[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

/// Less is closer, and nothing is too far. The dashes of a flag do not count.
std::optional<std::size_t> distance_between(std::string_view word, std::string_view name) {
  for (std::string_view* text : {&word, &name})
    text->remove_prefix(std::min(text->size(), text->find_first_not_of('-')));
  if (word.size() > name.size() + most_slips) return std::nullopt;
  const std::size_t slips = slips_between(word, name);
  if (slips <= std::min(most_slips, word.size() / letters_for_a_slip)) return slips;
  if (word.size() >= letters_for_a_slip && name.find(word) != std::string_view::npos)
    return most_slips + name.size();
  return std::nullopt;
}

}  // namespace

std::string suggestion(std::string_view word, std::span<const std::string> names) {
  const std::string lower = lower_case(word);
  std::optional<std::size_t> least;
  std::string ending;
  for (const std::string& name : names) {
    if (name == word) return "";
    const auto distance = distance_between(lower, lower_case(name));
    if (!distance || (least && *least <= *distance)) continue;
    least = distance;
    ending = "; did you mean " + name + "?";
  }
  return ending;
}

}  // namespace troupe::base
