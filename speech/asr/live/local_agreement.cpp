#include "speech/asr/live/local_agreement.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "speech/asr/splice.hpp"

namespace troupe::speech {
namespace {

/// A word is sent if it meets one of these. Each has the least time from the word's end to that of
/// the draft, and the least probability of any of its tokens.
struct Rule {
  double age;
  float probability;
  bool needs_agreement;
  bool is_for_first_word;
};
constexpr std::array<Rule, 4> rules{{
    {0.5, 0.8F, false, false},
    {0.5, 0.7F, true, false},
    // A first word has nothing before it, so the model gives it less, even when it is right.
    {0.3, 0.3F, true, true},
    // A doubtful word often changes with the end of its sentence, but it holds up all after it.
    {5, 0, true, false},
}};

constexpr double longest_overlap = 4;
/// Against 1 for a letter that differs: each second between the ends of the last word said and of
/// the word that is taken for it.
constexpr double cost_of_a_second = 6;

bool is_settled(const DecodedWord& decoded, double draft_end, bool is_agreed, bool is_first) {
  float logprob = 0;
  for (const Token& token : decoded.tokens) logprob = std::min(logprob, token.logprob);
  return std::ranges::any_of(rules, [&](const Rule& rule) {
    return draft_end - decoded.word.end > rule.age && std::exp(logprob) >= rule.probability &&
           (is_agreed || !rule.needs_agreement) && (is_first || !rule.is_for_first_word);
  });
}

}  // namespace

std::vector<DecodedWord> LocalAgreement::words_with(PieceText& text) const {
  PieceText earlier = earlier_.value_or(PieceText());
  if (earlier_) splice(earlier, text);
  std::vector<DecodedWord> words;
  for (const PieceText* each : {&earlier, &text})
    words.insert(words.end(), each->words.begin(), each->words.end());
  return words;
}

/// Drops the beginning that is fewest edits away from what has been said. It compares letters,
/// since one hearing may have two words where another has one.
std::vector<DecodedWord> LocalAgreement::unsaid(std::vector<DecodedWord> words) const {
  if (said_.empty() || words.empty()) return words;
  std::string letters;
  std::vector<std::size_t> letters_before{0};
  for (const DecodedWord& each : words)
    letters_before.push_back(letters.append(bare_word(each.word.text)).size());
  std::vector<int> edits(letters.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  for (const DecodedWord& said : said_) {
    for (const char own : bare_word(said.word.text)) {
      int diagonal = edits[0]++;
      for (std::size_t i = 0; i < letters.size(); ++i) {
        const int replaced = diagonal + (letters[i] == own ? 0 : 1);
        diagonal =
            std::exchange(edits[i + 1], std::min({replaced, edits[i] + 1, edits[i + 1] + 1}));
      }
    }
  }
  std::vector<double> costs;
  for (std::size_t count = 0; count <= words.size(); ++count) {
    const double end = count == 0 ? words.front().word.start : words[count - 1].word.end;
    costs.push_back(edits[letters_before[count]] +
                    cost_of_a_second * std::min(1.0, std::abs(end - said_.back().word.end)));
  }
  words.erase(words.begin(), words.begin() + (std::ranges::min_element(costs) - costs.begin()));
  return words;
}

void LocalAgreement::forget_before(double time) {
  std::erase_if(
      said_, [&](const DecodedWord& said) { return said.word.start + said.word.end < 2 * time; });
}

std::vector<DecodedWord> LocalAgreement::hear_draft(PieceText draft) {
  std::vector<DecodedWord> words = unsaid(words_with(draft));
  // A word's punctuation depends on the next, so the last of either is never certain.
  std::size_t settled = 0;
  for (bool is_agreed = true; settled + 1 < words.size(); ++settled) {
    is_agreed = is_agreed && settled + 1 < proposed_.size() &&
                words[settled].word.text == proposed_[settled].word.text;
    if (!is_settled(words[settled], draft.end, is_agreed, settled == 0 && said_.empty())) break;
  }
  proposed_.assign(words.begin() + static_cast<std::ptrdiff_t>(settled), words.end());
  words.resize(settled);
  said_.insert(said_.end(), words.begin(), words.end());
  return words;
}

std::vector<DecodedWord> LocalAgreement::hear_piece(PieceText text) {
  std::vector<DecodedWord> words = unsaid(words_with(text));
  proposed_.clear();
  if (!text.overlaps_next) {
    earlier_.reset();
    forget_before(text.end);  // Drafts may have run past the cut.
    return words;
  }
  std::erase_if(
      words, [&](const DecodedWord& each) { return each.word.end > text.end - longest_overlap; });
  said_.insert(said_.end(), words.begin(), words.end());
  forget_before(text.words.empty() ? text.end : text.words.front().word.start);
  earlier_ = std::move(text);
  return words;
}

}  // namespace troupe::speech
