#include "speech/asr/transcript/cues.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <optional>
#include <span>

#include "base/utf8.hpp"

namespace troupe::speech {
namespace {

using Words = std::span<const TimedWord>;

// Costs only rank layouts that all keep the limits. One unit is about one character by which two
// lines differ in length.
constexpr double cost_of_a_cue = 6;
constexpr double cost_of_a_nearly_empty_cue = 8;
constexpr double cost_of_a_flashing_cue = 16;
constexpr double cost_of_a_sentence_end_inside = 18;

double cost_of_break(Boundary boundary) {
  switch (boundary) {
    case Boundary::sentence:
      return 0;
    case Boundary::segment:
      return 4;
    case Boundary::clause:
      return 6;
    case Boundary::pause:
      return 14;
    case Boundary::word:
      return 24;
    case Boundary::within_word:
      break;
  }
  return 80;
}

int line_length(Words words) {
  int length = -static_cast<int>(words.front().space_before);
  for (const TimedWord& word : words) length += word.length + static_cast<int>(word.space_before);
  return length;
}

/// What the longest of the speakers' labels takes of a first line.
int room_for_labels(const Transcript& transcript) {
  int room = 0;
  for (const TranscriptSegment& segment : transcript.segments) {
    if (!segment.speaker.empty())
      room = std::max(room, static_cast<int>(base::code_points(segment.speaker + ": ").size()));
  }
  return std::min(room, Cue::max_line_length / 2);
}

/// How many of the words go on the first line; nothing if two lines cannot hold them.
std::optional<std::size_t> first_line_count(Words words, int indent) {
  const int total = indent + line_length(words);
  if (total <= Cue::max_line_length) return words.size();
  std::optional<std::size_t> best;
  double best_cost = std::numeric_limits<double>::infinity();
  for (std::size_t count = 1; count < words.size(); ++count) {
    const int first = indent + line_length(words.first(count));
    if (first > Cue::max_line_length) break;
    const int second = total - first - static_cast<int>(words[count].space_before);
    const double cost = std::abs(first - second) + cost_of_break(words[count - 1].boundary);
    if (second <= Cue::max_line_length && cost < best_cost) {
      best = count;
      best_cost = cost;
    }
  }
  return best;
}

double cost_of_cue(Words words) {
  const double empty_share = 1 - line_length(words) / (2.0 * Cue::max_line_length);
  const std::chrono::duration<double> duration = words.back().end - words.front().start;
  const auto sentence_ends =
      std::ranges::count(words.first(words.size() - 1), Boundary::sentence, &TimedWord::boundary);
  return cost_of_a_cue + cost_of_a_nearly_empty_cue * empty_share * empty_share +
         cost_of_a_flashing_cue * std::max(0.0, 1 - duration / Cue::readable_duration) +
         cost_of_a_sentence_end_inside * static_cast<double>(sentence_ends) +
         cost_of_break(words.back().boundary);
}

/// Whether words that fit a cue without their last one still fit with it.
bool last_word_fits(Words words, int indent) {
  if (words.size() == 1) return true;
  return words.back().speaker == words.front().speaker &&
         words.back().end - words.front().start <= Cue::max_duration &&
         words.back().start - words[words.size() - 2].end <= Cue::max_pause &&
         first_line_count(words, indent).has_value();
}

/// For each word, the size of the first cue in the cheapest grouping of the words from it on.
std::vector<std::size_t> best_cue_sizes(Words words, int indent) {
  std::vector<std::size_t> sizes(words.size());
  std::vector<double> cost_from(words.size() + 1, std::numeric_limits<double>::infinity());
  cost_from.back() = 0;
  for (std::size_t first = words.size(); first-- > 0;) {
    for (std::size_t size = 1; first + size <= words.size(); ++size) {
      const Words cue = words.subspan(first, size);
      if (!last_word_fits(cue, indent)) break;
      const double cost = cost_of_cue(cue) + cost_from[first + size];
      if (cost < cost_from[first]) {
        cost_from[first] = cost;
        sizes[first] = size;
      }
    }
  }
  return sizes;
}

std::string join(Words words) {
  std::string line;
  for (const TimedWord& word : words) {
    if (word.space_before && !line.empty()) line += ' ';
    line += word.text;
  }
  return line;
}

std::vector<std::string> break_into_lines(Words words, int indent) {
  const std::size_t count = first_line_count(words, indent).value_or(words.size());
  if (count == words.size()) return {join(words)};
  return {join(words.first(count)), join(words.subspan(count))};
}

}  // namespace

std::vector<Cue> make_cues(const Transcript& transcript) {
  const int indent = room_for_labels(transcript);
  const std::vector<TimedWord> all = timed_words(transcript, Cue::max_line_length - indent);
  const std::vector<std::size_t> sizes = best_cue_sizes(all, indent);
  std::vector<Cue> cues;
  for (std::size_t first = 0; first < all.size(); first += sizes[first]) {
    const Words words = Words(all).subspan(first, sizes[first]);
    const std::size_t next = first + words.size();
    const Milliseconds free_until =
        next < all.size() ? all[next].start : to_milliseconds(transcript.duration);
    // Words may have no length; their cue then takes a millisecond from the next.
    const Milliseconds start =
        std::max(words.front().start, cues.empty() ? Milliseconds{} : cues.back().end);
    const Milliseconds end =
        std::max(words.back().end, std::min(start + Cue::readable_duration, free_until));
    cues.push_back({.start = start,
                    .end = std::clamp(end, start + Milliseconds{1}, start + Cue::max_duration),
                    .lines = break_into_lines(words, indent),
                    .speaker = on_one_line(words.front().speaker)});
  }
  return cues;
}

}  // namespace troupe::speech
