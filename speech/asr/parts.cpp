#include "speech/asr/parts.hpp"

#include <algorithm>
#include <iomanip>
#include <iterator>
#include <ranges>
#include <sstream>

namespace troupe::speech {
namespace {

// These bound the work that one piece can take.
constexpr int most_splits = 12;
constexpr int most_gaps = 16;

}  // namespace

bool Parts::may_split() const { return splits_ < most_splits; }

void Parts::split(std::vector<audio::Piece> parts) {
  ++splits_;
  const std::optional<Gap> whole_gap = gap();
  waiting_.pop_front();
  for (audio::Piece& part : std::views::reverse(parts))
    waiting_.push_front({std::move(part), whole_gap});
}

void Parts::finish(PieceText text, std::span<const Gap> gaps) {
  const Part done = std::move(waiting_.front());
  waiting_.pop_front();
  for (std::ptrdiff_t queued = 0; const Gap& found : gaps) {
    const auto [begin, end] = found.stretch;
    const std::int64_t start = done.piece.start;
    if (++gaps_ <= most_gaps) {
      const auto samples = done.piece.samples.begin();
      waiting_.insert(waiting_.begin() + queued++,
                      {{start + begin, {samples + begin, samples + end}}, found});
    } else if (found.is_long && !found.is_misheard) {
      text.warnings.push_back(
          no_text_warning(audio::seconds_of(start + begin), audio::seconds_of(start + end)));
    }
  }
  if (!done.gap) return texts_.push_back(std::move(text));
  if (done.gap->is_misheard) {
    if (text.words.empty() || text.language == texts_.back().language) return;
    std::erase_if(texts_.back().words, [&](const DecodedWord& decoded) {
      const double middle = (decoded.word.start + decoded.word.end) / 2;
      return decoded.language != text.language && middle >= text.start && middle <= text.end;
    });
  }
  fill_gap(texts_.back().words, std::move(text.words), done.gap->least_words);
  std::ranges::move(text.warnings, std::back_inserter(texts_.back().warnings));
}

std::string seconds_text(double time) {
  std::ostringstream name;
  name.imbue(std::locale::classic());
  name << std::fixed << std::setprecision(1) << time << " s";
  return name.str();
}

std::string sound_between(double start, double end) {
  return "the sound from " + seconds_text(start) + " to " + seconds_text(end);
}

SoundWarning no_text_warning(double start, double end) {
  return {start, end, sound_between(start, end) + " seems to be speech, but gave no text"};
}

}  // namespace troupe::speech
