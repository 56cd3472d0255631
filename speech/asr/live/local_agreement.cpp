#include "speech/asr/live/local_agreement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "speech/asr/splice.hpp"

namespace troupe::speech {
namespace {

/// A word that ends later than this before a draft's end may still change, as more is heard.
constexpr double unsettled_seconds = 0.7;
constexpr double longest_overlap = 4;
/// Against 1 for a word that differs: each second between the ends of the last word said and of
/// the word that is taken for it.
constexpr double cost_of_a_second = 2;

}  // namespace

std::vector<Word> LocalAgreement::words_with(PieceText& text) const {
  PieceText earlier = earlier_.value_or(PieceText());
  if (earlier_) splice(earlier, text);
  std::vector<Word> words;
  for (const PieceText* each : {&earlier, &text}) {
    for (const DecodedWord& decoded : each->words) words.push_back(decoded.word);
  }
  return words;
}

/// Drops the beginning that is fewest edits away from what has been said.
std::vector<Word> LocalAgreement::unsaid(std::vector<Word> words) const {
  if (said_.empty()) return words;
  std::vector<std::string> bare(words.size());
  std::ranges::transform(words, bare.begin(), bare_word, &Word::text);
  std::vector<double> costs(words.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const Word& word : said_) {
    const std::string own = bare_word(word.text);
    double diagonal = costs[0]++;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const double replaced = diagonal + (bare[i] == own ? 0 : 1);
      diagonal = std::exchange(costs[i + 1], std::min({replaced, costs[i] + 1, costs[i + 1] + 1}));
    }
  }
  for (std::size_t count = 0; count < costs.size() && !words.empty(); ++count) {
    const double end = count == 0 ? words.front().start : words[count - 1].end;
    costs[count] += cost_of_a_second * std::min(1.0, std::abs(end - said_.back().end));
  }
  words.erase(words.begin(), words.begin() + (std::ranges::min_element(costs) - costs.begin()));
  return words;
}

void LocalAgreement::forget_before(double time) {
  std::erase_if(said_, [&](const Word& word) { return word.start + word.end < 2 * time; });
}

std::vector<Word> LocalAgreement::hear_draft(PieceText draft) {
  std::vector<Word> words = unsaid(words_with(draft));
  // A word's punctuation depends on the next, so the last of either is never certain.
  std::size_t agreed = 0;
  while (agreed + 1 < std::min(words.size(), proposed_.size()) &&
         words[agreed].text == proposed_[agreed].text &&
         words[agreed].end < draft.end - unsettled_seconds)
    ++agreed;
  proposed_.assign(words.begin() + static_cast<std::ptrdiff_t>(agreed), words.end());
  words.resize(agreed);
  said_.insert(said_.end(), words.begin(), words.end());
  return words;
}

std::vector<Word> LocalAgreement::hear_piece(PieceText text) {
  std::vector<Word> words = unsaid(words_with(text));
  proposed_.clear();
  if (!text.overlaps_next) {
    earlier_.reset();
    forget_before(text.end);  // Drafts may have run past the cut.
    return words;
  }
  std::erase_if(words, [&](const Word& word) { return word.end > text.end - longest_overlap; });
  said_.insert(said_.end(), words.begin(), words.end());
  forget_before(text.words.empty() ? text.end : text.words.front().word.start);
  earlier_ = std::move(text);
  return words;
}

}  // namespace troupe::speech
