#include "speech/asr/neighbours.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "speech/asr/language_tally.hpp"

namespace troupe::speech {

void Neighbours::hear(PieceText text) {
  const bool is_doubtful = text.doubtful_sound.has_value();
  if (!is_doubtful && !text.words.empty()) {
    decide(text.language);
    last_sure_ = text.language;
  }
  const bool waits = is_doubtful && text.language != last_sure_;
  entries_.push_back({waits ? State::awaits_neighbour : State::final});
  entries_.back().texts.push_back(std::move(text));
  if (waits || waiting_ > 0) ++waiting_;
  if (waiting_ > most_texts_awaited) decide("");
}

void Neighbours::end_input() { decide(""); }

void Neighbours::decide(const std::string& next) {
  const std::ranges::subrange waiting(
      entries_.end() - static_cast<std::ptrdiff_t>(std::exchange(waiting_, 0)), entries_.end());
  std::vector<std::string> neighbours{last_sure_, next};
  std::erase(neighbours, "");
  if (neighbours.empty()) {
    // With nothing sure on either side, the doubtful texts follow the longest among them.
    LanguageTally tally;
    for (const Entry& entry : waiting) {
      const PieceText& text = entry.texts.front();
      if (!text.words.empty()) tally.add(text.language, text.end - text.start);
    }
    if (!tally.leader().empty()) neighbours.push_back(tally.leader());
  }
  for (Entry& entry : waiting) {
    if (entry.state != State::awaits_neighbour) continue;
    PieceText& text = entry.texts.front();
    const bool fits = neighbours.empty() || std::ranges::count(neighbours, text.language) > 0;
    entry.state = fits ? State::final : State::awaits_repeat;
    if (auto sound = std::exchange(text.doubtful_sound, {}); sound && !fits)
      repeats_.push_back({std::move(*sound), neighbours});
  }
}

Neighbours::Repeat Neighbours::take_repeat() {
  Repeat repeat = std::move(repeats_.front());
  repeats_.pop_front();
  return repeat;
}

void Neighbours::hear_repeat(PieceTexts texts) {
  *std::ranges::find(entries_, State::awaits_repeat, &Entry::state) = {State::final,
                                                                       std::move(texts)};
}

PieceTexts Neighbours::take_final() {
  PieceTexts texts;
  for (; !entries_.empty() && entries_.front().state == State::final; entries_.pop_front())
    std::ranges::move(entries_.front().texts, std::back_inserter(texts));
  return texts;
}

}  // namespace troupe::speech
