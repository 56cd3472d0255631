#pragma once

#include <deque>

#include "audio/mel.hpp"
#include "speech/whisper/guards.hpp"
#include "speech/whisper/model_config.hpp"
#include "speech/whisper/pieces.hpp"
#include "troupe/staged_model.hpp"

namespace troupe::speech {

/// What the sequences of one model share, off the device.
struct WhisperAssets {
  Tokenizer tokenizer;
  WhisperConfig config;
  audio::MelSpectrogram mel;
  bool thin_padding = false;
  std::size_t page_bytes = 0;
};

/// The rows of a model's mask tensor.
enum Mask : int { languages_only, first_text, later_text, mask_count };

/// One piece's way to its text: its attempts, and its parts if it has to be split. It says what to
/// feed the network and hears what came out; the model does the running, for many at once.
class WhisperSequence final : public Sequence {
 public:
  /// Throws an `Error` if the model cannot do what the task asks.
  WhisperSequence(const WhisperAssets& assets, PieceTask task);

  Progress preprocess() override;
  std::size_t cache_bytes() const override;

  /// Takes its pages from `pool` at the first call.
  whisper::Encoding& encoding(compute::PagePool& pool);

  /// The start token alone, which tells the language and whether there is speech at all.
  whisper::Feed probe_feed() const;
  compute::SamplingRule probe_rule() const;
  Progress hear_probe(const compute::Choice& choice);

  /// What is left of the prefix before its last token; no tokens if nothing is.
  whisper::Feed prefix_feed() const;

  whisper::Feed step_feed() const;
  compute::SamplingRule step_rule() const;
  Progress hear_step(const compute::Choice& choice);

  /// The text again, to see where each token attends.
  whisper::Feed alignment_feed() const;
  Progress conclude(const whisper::AttentionMap& map);

 private:
  struct Attempt {
    std::vector<std::int32_t> tokens;  ///< The prefix, and then the text.
    int prefix_size = 0;
    std::vector<float> logprobs;  ///< Of the text, and of the end token if it came.
    std::string language;
    Evidence evidence;
  };

  const audio::Piece& piece() const { return pieces_.front(); }
  /// The piece, or the gap in it that is being checked.
  std::span<const float> samples() const;
  whisper::Feed feed(int first, int count) const;
  PieceText read_text(const whisper::AttentionMap& map);
  Progress retry_hotter(PieceText text);
  Progress check_next_gap();
  Progress halve_piece();
  Progress deliver(PieceText text);
  Progress start_afresh();

  const WhisperAssets& assets_;
  TranscriptionOptions options_;
  std::vector<std::int32_t> prompt_;
  std::deque<audio::Piece> pieces_;  // The one under way, and the parts still to do.

  bool thin_;
  std::vector<audio::Stretch> pauses_;
  int position_limit_ = 0;
  whisper::Encoding encoding_;
  compute::Pages text_pages_;

  int hotter_attempts_ = 0;
  Attempt attempt_;
  std::vector<audio::Stretch> gaps_;      // In the last attempt's text, and not yet checked.
  std::optional<PieceText> unconfirmed_;  // That text, while they are.
  std::optional<std::pair<float, PieceText>> best_;  // Of the doubtful attempts, with its score.
};

}  // namespace troupe::speech
