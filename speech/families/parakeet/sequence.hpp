#pragma once

#include "audio/condensed.hpp"
#include "models/parakeet/encoder.hpp"
#include "speech/asr/parts.hpp"
#include "speech/families/parakeet/config.hpp"
#include "speech/families/parakeet/walk.hpp"
#include "text/written_language.hpp"
#include "troupe/staged_model.hpp"

namespace troupe::speech {

/// What all of a model's sequences read.
struct ParakeetAssets {
  ParakeetConfig config;
  std::shared_ptr<const text::TokenTable> tokens;
  std::vector<std::string> languages;
  audio::StandardisedMel mel;
  std::size_t page_bytes = 0;  ///< What a sequence takes for each page's worth of frames.
};

/// One piece's way to its text. Sound that was left without words is heard again on its own.
class ParakeetSequence final : public Sequence {
 public:
  /// Throws an `Error` if the model cannot do what the task asks.
  ParakeetSequence(const ParakeetAssets& assets, PieceTask task);

  /// Reads the part that has been decoded, if any, and makes the next one ready.
  Progress preprocess() override;
  std::size_t cache_bytes() const override;

  parakeet::Encoding& encoding() { return encoding_; }
  /// Ready for its next step.
  std::vector<parakeet::Decoding*> decodings();
  /// Takes an outlook for each of those.
  Progress hear_step(std::span<const parakeet::Outlook> outlooks);
  /// Begins the search for keywords.
  Progress postprocess() override;

 private:
  const audio::Piece& piece() const { return parts_.piece(); }
  /// False if the part has nothing to hear.
  bool start_part();
  Progress go_on(Need need);
  void finish_part();
  void split(std::array<audio::Piece, 2> halves);
  void judge(PieceText text, std::span<const Gap> gaps, bool may_be_speech);

  const ParakeetAssets& assets_;
  TranscriptionOptions options_;
  KeywordTree keywords_;
  bool is_draft_;
  std::vector<std::string> neighbours_;
  std::vector<std::string> languages_;
  text::Scripts scripts_ = 0;
  Parts parts_;
  bool is_halved_ = false;

  // Of the part under way.
  audio::Condensed heard_;
  int frames_ = 0;
  parakeet::Encoding encoding_;
  std::unique_ptr<Walk> walk_;
  std::vector<parakeet::Emission> emissions_;
  bool is_decoded_ = false;
};

}  // namespace troupe::speech
