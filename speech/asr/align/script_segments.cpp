#include "speech/asr/align/script_segments.hpp"

#include <algorithm>
#include <utility>

#include "speech/asr/words.hpp"

namespace troupe::speech {
namespace {

/// Within a sentence, a few words that were not heard are more likely a number or a phrase that the
/// model wrote otherwise, and its subtitle needs them.
constexpr int least_words_in_inner_passage = 12;

class SegmentMaker {
 public:
  SegmentMaker(const Script& script, std::span<const std::optional<Placing>> placings)
      : words_(script.words), placings_(placings), has_term_(words_.size()) {
    for (const Term& term : script.terms) has_term_[term.word] = true;
  }

  std::vector<TranscriptSegment> make() {
    std::size_t first_unplaced = 0;
    for (std::size_t index = 0; index < words_.size(); ++index) {
      if (const auto& placing = placings_[index]) {
        add_up_to(std::exchange(first_unplaced, index + 1), index, *placing);
      }
    }
    add_after_last(first_unplaced, words_.size());
    return std::move(segments_);
  }

 private:
  /// Adds the unplaced words from `first` on, and the placed one at `placed`. Those that are in its
  /// sentence, and not in that of the word before them, go with it.
  void add_up_to(std::size_t first, std::size_t placed, const Placing& placing) {
    std::size_t lead = placed;
    while (lead > first && !ends_part(lead - 1)) --lead;
    const bool is_first = segments_.empty();
    const bool has_break = lead > first || is_first || ends_part(first - 1);
    if (count_words(lead, placed) >=
        (has_break ? least_words_in_passage : least_words_in_inner_passage))
      lead = placed;
    if (is_first) {
      last_ = {placing.start, placing.start, 0, placing.segment};
      if (count_words(first, lead) < least_words_in_passage) lead = first;
    }
    add_after_last(first, lead);

    const auto stop = [&](const ScriptWord& word) { return word.ends_sentence; };
    const bool ends_sentence =
        !is_first && std::ranges::any_of(words_.subspan(first - 1, lead - first + 1), stop);
    // Lines may be wrapped anywhere, so one ends a segment only where the model ended one too.
    if (is_first || segments_.back().is_unspoken || ends_sentence ||
        (has_break && placing.segment != last_.segment) ||
        placing.segment->language != last_.segment->language ||
        placing.start - last_.end >= gap_between_segments) {
      start_segment(*placing.segment, placing.start);
    }
    for (std::size_t index = lead; index < placed; ++index) add_unplaced(index, placing.start);
    add({words_[placed].text, placing.start, placing.end, placing.probability});
    last_ = placing;
  }

  void add_after_last(std::size_t first, std::size_t end) {
    if (count_words(first, end) < least_words_in_passage) {
      for (; first < end; ++first) add_unplaced(first, last_.end);
      return;
    }
    // The few words that finish the last sentence are no part of a passage that follows it.
    std::size_t passage = first;
    while (!segments_.empty() && passage < end && !ends_part(passage - 1)) ++passage;
    if (count_words(first, passage) >= least_words_in_passage) passage = first;
    const bool is_passage = count_words(passage, end) >= least_words_in_passage;
    for (std::size_t index = first; index < end; ++index) {
      if (is_passage && index == passage) {
        start_segment(*last_.segment, last_.end);
        segments_.back().is_unspoken = true;
      }
      add_unplaced(index, last_.end);
    }
  }

  bool ends_part(std::size_t index) const {
    return words_[index].ends_line || words_[index].ends_sentence;
  }

  std::ptrdiff_t count_words(std::size_t first, std::size_t end) const {
    return std::count(has_term_.begin() + first, has_term_.begin() + end, true);
  }

  void start_segment(const TranscriptSegment& heard, double start) {
    segments_.push_back({.start = start,
                         .piece_start = heard.piece_start,
                         .temperature = heard.temperature,
                         .avg_logprob = heard.avg_logprob,
                         .compression_ratio = heard.compression_ratio,
                         .no_speech_prob = heard.no_speech_prob,
                         .language = heard.language,
                         .model = heard.model});
  }

  /// Punctuation that stands apart cannot be heard, so it is not missed.
  void add_unplaced(std::size_t index, double time) {
    const bool is_word = has_term_[index];
    add({words_[index].text, time, time, is_word ? 0.0F : 1.0F, false, is_word});
  }

  void add(Word word) {
    TranscriptSegment& segment = segments_.back();
    segment.text += word.text;
    segment.end = word.end;
    segment.words.push_back(std::move(word));
  }

  std::span<const ScriptWord> words_;
  std::span<const std::optional<Placing>> placings_;
  std::vector<bool> has_term_;
  std::vector<TranscriptSegment> segments_;
  Placing last_;
};

}  // namespace

std::vector<TranscriptSegment> script_segments(const Script& script,
                                               std::span<const std::optional<Placing>> placings) {
  return SegmentMaker(script, placings).make();
}

}  // namespace troupe::speech
