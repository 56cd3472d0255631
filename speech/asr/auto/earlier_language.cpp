#include "speech/asr/auto/earlier_language.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "speech/asr/language_tally.hpp"
#include "speech/asr/pieces.hpp"

namespace troupe::speech {
namespace {

/// A piece is told the language of the one so many before it. No more than that can be under way.
constexpr int look_back = 32;
/// Until then it is told that of the last of these, which are heard before any other is cut.
constexpr int opening_pieces = 2;

class EarlierLanguages final : public Segmenter {
 public:
  explicit EarlierLanguages(std::unique_ptr<Segmenter> pieces) : pieces_(std::move(pieces)) {}

  Cut cut() override {
    Cut cut = pieces_->cut();
    if (!cut.segment) return cut;
    auto& task = std::any_cast<PieceTask&>(*cut.segment);
    // When a piece is heard again depends on timing, so those do not count.
    const bool counts = task.neighbours.empty() && task.options.language.empty();
    counted_.push_back(counts);
    if (!counts) return cut;
    if (cut_ >= opening_pieces) {
      const std::int64_t earlier = std::max<std::int64_t>(cut_ - look_back, opening_pieces - 1);
      for (; forgotten_ < earlier; ++forgotten_) languages_.pop_front();
      task.earlier_language = languages_.at(0);
    }
    if (++cut_ == opening_pieces && cut.then == Then::cut_again) cut.then = Then::await_outputs;
    return cut;
  }

  std::vector<Payload> join(Payload output) override {
    if (counted_.front()) {
      LanguageTally spoken;
      for (const PieceText& text : std::any_cast<const PieceTexts&>(output)) {
        if (!text.words.empty()) spoken.add(text.language, text.end - text.start);
      }
      if (!spoken.leader().empty()) last_language_ = spoken.leader();
      languages_.push_back(last_language_);
    }
    counted_.pop_front();
    return pieces_->join(std::move(output));
  }

  std::vector<Payload> finish() override { return pieces_->finish(); }

 private:
  std::unique_ptr<Segmenter> pieces_;
  std::deque<bool> counted_;  // For each segment that is cut and not yet joined.
  std::int64_t cut_ = 0;
  std::int64_t forgotten_ = 0;
  std::deque<std::string> languages_;  // Of the joined pieces after those.
  std::string last_language_;          // A piece with no speech passes it on.
};

}  // namespace

void tell_earlier_languages(Plan& plan) {
  plan.segmenter = std::make_unique<EarlierLanguages>(std::move(plan.segmenter));
  plan.most_segments = look_back;
}

}  // namespace troupe::speech
