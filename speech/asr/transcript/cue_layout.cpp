#include "speech/asr/transcript/cue_layout.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <optional>
#include <utility>

#include "text/lines/width.hpp"

namespace troupe::speech {
namespace {

using text::Boundary;
using Seconds = std::chrono::duration<double>;

// Costs only rank layouts that all keep the limits. One unit is as bad as two lines that differ by
// two columns.
constexpr double cost_of_a_cue = 6;
constexpr double cost_of_a_nearly_empty_cue = 8;
constexpr double cost_of_a_flashing_cue = 90;
constexpr double cost_of_a_second_too_little_to_read = 6;
constexpr double cost_of_a_sentence_end_inside_a_line = 14;
constexpr double cost_of_a_sentence_end_between_lines = 9;
constexpr double cost_of_a_lone_word = 30;
constexpr double cost_of_a_second_of_long_pause = 30;
constexpr double cost_of_a_lone_label = 60;
/// For each `Boundary`. A break between lines costs two thirds of one between cues.
constexpr std::array<double, 7> cost_of_break{0, 6, 14, 24, 44, 120, 240};
constexpr double share_for_a_line_break = 2.0 / 3;

/// A pause this long makes a break as good as one before a conjunction.
constexpr Milliseconds least_pause{300};
/// A cue holds a longer pause only rather than flash, break a word or leave one alone.
constexpr Milliseconds long_pause{1000};

/// Words are known by their indices, and a range of them by `first` and `past`.
class Layout {
 public:
  Layout(std::vector<TimedWord> words, int indent, Milliseconds free_until, const CueLimits& limits)
      : words_(std::move(words)), indent_(indent), free_until_(free_until), limits_(limits) {
    for (const TimedWord& word : words_)
      columns_.push_back(columns_.back() + word.width + static_cast<int>(word.has_space_after));
    for (std::size_t word = 1; word <= words_.size(); ++word)
      break_costs_.push_back(cost_of_break_before(word));
  }

  std::vector<Cue> cues(const std::string& prefix) const {
    const std::vector<Choice> choices = cheapest_choices();
    std::vector<Cue> cues;
    for (std::size_t first = 0; first < words_.size(); first = choices[first].past) {
      const auto [cost, second_line, past] = choices[first];
      Cue cue{words_[first].start, words_[past - 1].end, {prefix + text_of(first, second_line)}};
      if (second_line == first) cue.lines.front().pop_back();
      if (second_line < past) cue.lines.push_back(text_of(second_line, past));
      cues.push_back(std::move(cue));
    }
    return cues;
  }

 private:
  struct Choice {
    double cost = std::numeric_limits<double>::infinity();
    std::size_t second_line = 0;  ///< `past` if there is one line.
    std::size_t past = 0;
  };

  /// For each word, the first cue in the cheapest layout of the words from it on.
  std::vector<Choice> cheapest_choices() const {
    std::vector<Choice> choices(words_.size() + 1);
    choices.back().cost = 0;
    const Seconds longest(limits_.max_cue_duration);
    const auto most_words = static_cast<std::size_t>(limits_.cue_lines) * limits_.line_width;
    for (std::size_t first = words_.size(); first-- > 0;) {
      double cost_inside = 0;
      const std::size_t last = std::min(words_.size(), first + most_words);
      for (std::size_t past = first + 1; past <= last; ++past) {
        if (past > first + 1 && words_[past - 1].end - words_[first].start > longest) break;
        std::optional<Choice> choice = best_lines(first, past);
        if (!choice) break;
        choice->cost += cost_inside + cost_of_cue(first, past) + choices[past].cost;
        if (choice->cost < choices[first].cost) choices[first] = *choice;
        cost_inside += cost_of_going_on(past);
      }
    }
    return choices;
  }

  /// None if the lines cannot hold the words. A single word always has a cue.
  std::optional<Choice> best_lines(std::size_t first, std::size_t past) const {
    const int room = limits_.line_width;
    if (indent_ + width(first, past) <= room) return {{0, past, past}};
    std::optional<Choice> best;
    if (limits_.cue_lines > 1) {
      if (indent_ > 0 && width(first, past) <= room) best = {cost_of_a_lone_label, first, past};
      for (std::size_t split = past - 1; split > first && width(split, past) <= room; --split) {
        const int upper = indent_ + width(first, split);
        if (upper > room) continue;
        const double cost =
            std::abs(upper - width(split, past)) / 2.0 + cost_of_line_break(first, split, past);
        if (!best || cost < best->cost) best = {cost, split, past};
      }
    }
    return best || past > first + 1 ? best : Choice{0, past, past};
  }

  double cost_of_line_break(std::size_t first, std::size_t split, std::size_t past) const {
    if (ends_sentence(split))
      return cost_of_a_sentence_end_between_lines - cost_of_a_sentence_end_inside_a_line;
    return share_for_a_line_break * break_costs_[split] +
           (split == first + 1 || split + 1 == past ? cost_of_a_lone_word : 0);
  }

  double cost_of_cue(std::size_t first, std::size_t past) const {
    const int columns = indent_ + width(first, past);
    const double empty_share = 1 - 1.0 * columns / (limits_.cue_lines * limits_.line_width);
    const Milliseconds next = past < words_.size() ? words_[past].start : free_until_;
    const double time = Seconds(std::max(next, words_[past - 1].end) - words_[first].start).count();
    const double reading = std::min(columns / limits_.reading_speed, limits_.max_cue_duration);
    double cost = cost_of_a_cue + cost_of_a_nearly_empty_cue * empty_share * empty_share +
                  cost_of_a_second_too_little_to_read * std::max(0.0, reading - time) +
                  break_costs_[past];
    if (time < limits_.min_cue_duration)
      cost += cost_of_a_flashing_cue * (1 - time / limits_.min_cue_duration);
    // The break would part a sentence's first or last word from the rest of it.
    if (!ends_sentence(past) && (ends_sentence(past - 1) || ends_sentence(past + 1)))
      cost += cost_of_a_lone_word;
    return cost;
  }

  /// Of keeping this word in the cue of the one before it.
  double cost_of_going_on(std::size_t word) const {
    const Milliseconds pause = pause_before(word);
    return (ends_sentence(word) ? cost_of_a_sentence_end_inside_a_line : 0) +
           (pause > long_pause ? cost_of_a_second_of_long_pause * Seconds(pause).count() : 0);
  }

  double cost_of_break_before(std::size_t word) const {
    Boundary boundary = words_[word - 1].boundary;
    // Within a word, a pause is more likely an error of timing.
    if (pause_before(word) >= least_pause && boundary == Boundary::word)
      boundary = Boundary::phrase;
    if (pause_before(word) > long_pause && words_[word - 1].has_space_after)
      boundary = std::min(boundary, Boundary::clause);
    return cost_of_break.at(static_cast<std::size_t>(boundary));
  }

  /// Whether one ends just before this word. The passage's ends count too.
  bool ends_sentence(std::size_t word) const {
    return word == 0 || word >= words_.size() || words_[word - 1].boundary == Boundary::sentence;
  }

  Milliseconds pause_before(std::size_t word) const {
    return word < words_.size() ? words_[word].start - words_[word - 1].end : Milliseconds();
  }

  int width(std::size_t first, std::size_t past) const {
    return columns_[past] - columns_[first] - static_cast<int>(words_[past - 1].has_space_after);
  }

  std::string text_of(std::size_t first, std::size_t past) const {
    return first == past ? ""
                         : std::string(words_[first].text.begin(), words_[past - 1].text.end());
  }

  std::vector<TimedWord> words_;
  std::vector<int> columns_{0};         ///< Before each word, if all were on one line.
  std::vector<double> break_costs_{0};  ///< Before each word, and after the last.
  int indent_;
  Milliseconds free_until_;
  CueLimits limits_;
};

}  // namespace

std::vector<Cue> lay_out(const Passage& passage, const std::string& label, Milliseconds free_until,
                         const CueLimits& limits, text::BreakFinder& finder) {
  const std::string prefix = label.empty() ? "" : label + ": ";
  int indent = text::display_width(prefix);
  int widest_word = limits.line_width;
  if (limits.cue_lines == 1) {
    // A long label has no line of its own to go to, and must leave the words some room.
    indent = std::min(indent, limits.line_width / 2);
    widest_word -= indent;
  }
  const Layout layout(timed_words(passage, widest_word, finder), indent, free_until, limits);
  std::vector<Cue> cues = layout.cues(prefix);
  for (Cue& cue : cues) cue.speaker = passage.speaker;
  return cues;
}

}  // namespace troupe::speech
