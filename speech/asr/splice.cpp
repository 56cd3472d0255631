#include "speech/asr/splice.hpp"

#include <algorithm>
#include <cmath>

namespace troupe::speech {
namespace {

// Two hearings of one word end within this many seconds of each other.
constexpr double same_time = 0.5;

double middle_of(const DecodedWord& decoded) { return (decoded.word.start + decoded.word.end) / 2; }

bool same_word(const Word& left, const Word& right) {
  return std::abs(left.end - right.end) <= same_time &&
         bare_word(left.text) == bare_word(right.text);
}

}  // namespace

void splice(PieceText& earlier, PieceText& later) {
  auto& left = earlier.words;
  auto& right = later.words;
  const double centre = (later.start + earlier.end) / 2;

  // Each piece hears worst at its own edge, so the seam goes after a word near the centre that
  // both heard, at the same time; best if they agree on its neighbours too.
  std::optional<double> best_cost;
  std::ptrdiff_t kept = 0;
  std::ptrdiff_t dropped = 0;
  const auto agree = [&](std::ptrdiff_t i, std::ptrdiff_t j) {
    return i >= 0 && j >= 0 && i < std::ssize(left) && j < std::ssize(right) &&
           same_word(left[i].word, right[j].word);
  };
  for (std::ptrdiff_t i = 0; i < std::ssize(left); ++i) {
    for (std::ptrdiff_t j = 0; j < std::ssize(right); ++j) {
      if (!agree(i, j)) continue;
      const double cost = std::abs(left[i].word.end - centre) +
                          4 * std::abs(left[i].word.end - right[j].word.end) -
                          (agree(i - 1, j - 1) ? 1 : 0) - (agree(i + 1, j + 1) ? 1 : 0);
      if (best_cost && cost >= *best_cost) continue;
      best_cost = cost;
      kept = i + 1;
      dropped = j + 1;
    }
  }
  if (!best_cost) {
    // With nothing in common, time decides; and where one heard nothing, the other is believed.
    const double heard_until = left.empty() ? later.start : std::min(centre, left.back().word.end);
    const double seam =
        right.empty() ? earlier.end : std::max(heard_until, right.front().word.start);
    const auto before_seam = [&](const DecodedWord& word) { return middle_of(word) <= seam; };
    kept = std::ranges::count_if(left, before_seam);
    dropped = std::ranges::count_if(right, before_seam);
  }
  left.erase(left.begin() + kept, left.end());
  right.erase(right.begin(), right.begin() + dropped);
}

}  // namespace troupe::speech
