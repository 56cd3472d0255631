#include "speech/speakers/attribution.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "speech/asr/words.hpp"

namespace troupe::speech {
namespace {

// Costs are in seconds of words that lie outside their speaker's turns. The times of both are
// inexact, so a sentence is split only for more than a word's edge.
constexpr double cost_of_change_in_clause = 0.3;
constexpr double cost_of_change_at_break = 0.1;
constexpr double cost_of_change_between_segments = 0.001;
constexpr double cost_of_a_second_away = 0.02;
constexpr double pause_that_is_a_break = 0.25;
constexpr double shortest_word = 0.1;

TimeSpan span_of(const Word& word) {
  const double missing = std::max(0.0, shortest_word - (word.end - word.start));
  return {word.start - missing / 2, word.end + missing / 2};
}

auto first_turn_after(const std::vector<TimeSpan>& turns, double time) {
  return std::ranges::upper_bound(turns, time, {}, &TimeSpan::end);
}

double seconds_within(TimeSpan word, const std::vector<TimeSpan>& turns) {
  double seconds = 0;
  for (auto turn = first_turn_after(turns, word.start);
       turn != turns.end() && turn->start < word.end; ++turn) {
    seconds += std::min(turn->end, word.end) - std::max(turn->start, word.start);
  }
  return seconds;
}

double cost_of_word(TimeSpan word, const std::vector<TimeSpan>& turns) {
  double away = std::numeric_limits<float>::max();
  const auto next = first_turn_after(turns, word.start);
  if (next != turns.end()) away = std::max(0.0, next->start - word.end);
  if (next != turns.begin()) away = std::min(away, word.start - std::prev(next)->end);
  return word.end - word.start - seconds_within(word, turns) + cost_of_a_second_away * away;
}

double cost_of_change(const Word& before, const Word& word) {
  const bool is_break = ends_with_mark(before) || word.start - before.end >= pause_that_is_a_break;
  return is_break ? cost_of_change_at_break : cost_of_change_in_clause;
}

/// The cheapest speaker for each word, by Viterbi's algorithm. `previous` spoke before them.
std::vector<std::size_t> speakers_of(const std::vector<Word>& words, const TurnsBySpeaker& turns,
                                     std::size_t previous) {
  std::vector<double> costs(turns.size(), cost_of_change_between_segments);
  costs[previous] = 0;
  std::vector<std::vector<std::size_t>> came_from(words.size());
  const auto cheapest = [&] { return std::ranges::min_element(costs) - costs.begin(); };
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::size_t best = cheapest();
    const double with_change =
        costs[best] + cost_of_change(words[index == 0 ? 0 : index - 1], words[index]);
    for (std::size_t speaker = 0; speaker < turns.size(); ++speaker) {
      came_from[index].push_back(with_change < costs[speaker] ? best : speaker);
      costs[speaker] = std::min(costs[speaker], with_change) +
                       cost_of_word(span_of(words[index]), turns[speaker]);
    }
  }
  std::vector<std::size_t> speakers(words.size());
  std::size_t speaker = cheapest();
  for (std::size_t index = words.size(); index-- > 0;)
    speakers[index] = std::exchange(speaker, came_from[index][speaker]);
  return speakers;
}

bool is_overlapped(const Word& word, const TurnsBySpeaker& turns) {
  const double middle = std::midpoint(word.start, word.end);
  return std::ranges::count_if(turns, [=](const std::vector<TimeSpan>& own) {
           const auto turn = first_turn_after(own, middle);
           return turn != own.end() && turn->start <= middle;
         }) > 1;
}

/// Numbers the speakers that have no name, as they are asked for.
class SpeakerLabels {
 public:
  explicit SpeakerLabels(std::vector<std::string> names) : names_(std::move(names)) {}

  const std::string& of(std::size_t speaker) {
    while (names_[speaker].empty()) {
      const std::string label = "Speaker " + std::to_string(++numbered_);
      if (std::ranges::count(names_, label) == 0) names_[speaker] = label;
    }
    return names_[speaker];
  }

 private:
  std::vector<std::string> names_;
  int numbered_ = 0;
};

/// Adds a segment for each run of one speaker's words. Tokens go with the text that they spell.
void add_split(TranscriptSegment whole, const std::vector<std::size_t>& speakers,
               SpeakerLabels& labels, std::vector<TranscriptSegment>& segments) {
  const std::vector<Word> words = std::exchange(whole.words, {});
  const std::vector<Token> tokens = std::exchange(whole.tokens, {});
  whole.text.clear();
  auto token = tokens.begin();
  std::ptrdiff_t unspelled_bytes = 0;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const Word& word = words[index];
    if (index == 0 || speakers[index] != speakers[index - 1]) {
      whole.start = word.start;
      whole.speaker = labels.of(speakers[index]);
      segments.push_back(whole);
    }
    TranscriptSegment& segment = segments.back();
    segment.text += word.text;
    segment.end = word.end;
    segment.words.push_back(word);
    unspelled_bytes += std::ssize(word.text);
    const bool is_last = index + 1 == words.size();
    for (; token != tokens.end() && (is_last || 2 * unspelled_bytes > std::ssize(token->bytes));
         ++token) {
      segment.tokens.push_back(*token);
      unspelled_bytes -= std::ssize(token->bytes);
    }
  }
}

}  // namespace

void attribute(Transcript& transcript, TurnsBySpeaker turns, std::vector<std::string> names) {
  // Words in which no voice was found are still somebody's.
  if (turns.empty()) turns.emplace_back();
  names.resize(turns.size());
  SpeakerLabels labels(std::move(names));

  std::size_t previous = 0;
  for (TranscriptSegment& segment : std::exchange(transcript.segments, {})) {
    const std::vector<std::size_t> speakers = speakers_of(segment.words, turns, previous);
    previous = speakers.back();
    for (Word& word : segment.words) word.is_overlapped = is_overlapped(word, turns);
    add_split(std::move(segment), speakers, labels, transcript.segments);
  }

  std::vector<std::pair<TimeSpan, std::size_t>> in_order;
  for (std::size_t speaker = 0; speaker < turns.size(); ++speaker) {
    for (const TimeSpan& turn : turns[speaker]) in_order.emplace_back(turn, speaker);
  }
  std::ranges::sort(in_order, {},
                    [](const auto& turn) { return std::pair(turn.first.start, turn.second); });
  for (const auto& [turn, speaker] : in_order)
    transcript.turns.push_back({labels.of(speaker), turn.start, turn.end});
}

}  // namespace troupe::speech
