#pragma once

#include "models/pocket/language_model.hpp"
#include "models/pocket/mimi.hpp"
#include "speech/families/pocket/model_files.hpp"
#include "speech/families/pocket/text_parts.hpp"
#include "speech/families/pocket/voice_cache.hpp"
#include "speech/tts/sentences.hpp"
#include "troupe/staged_model.hpp"

namespace troupe::speech {

/// What the sentences of one replica share.
struct PocketAssets {
  const pocket::Shape& shape() const { return files.config().shape; }
  /// For a sentence with so many positions in the backbone.
  std::size_t cache_bytes(int positions) const {
    return compute::pages_for(positions) * backbone_page_bytes + decoder_stream_bytes;
  }

  PocketFiles files;
  text::UnigramTokenizer tokenizer;
  bool can_clone;
  std::size_t backbone_page_bytes;
  std::size_t decoder_stream_bytes;
  VoiceCache voices;
};

/// The frames after which a text of so many tokens is stopped. It is the makers' limit: a second
/// for every three tokens, and two more.
int frame_limit(int tokens, const pocket::Shape& shape);

/// The noise from which a frame is drawn. It depends on nothing but these.
std::vector<float> noise_of_frame(std::uint64_t seed, std::uint64_t sentence, std::uint64_t part,
                                  std::uint64_t frame, int size, float deviation);

/// One sentence on its way through the stages. Each of its parts starts afresh from the voice.
class PocketSentence final : public Sequence {
 public:
  PocketSentence(PocketAssets& assets, SentenceTask task)
      : assets_(assets), task_(std::move(task)) {}

  Progress preprocess() override;
  std::size_t cache_bytes() const override;

  const std::shared_ptr<SharedVoice>& voice() const { return voice_; }
  const std::shared_ptr<const std::string>& voice_order() const { return task_.voice; }
  /// Prepare until the voice has a prompt, and then dispatch.
  Need await_voice();

  pocket::LanguageModel::Start start(pocket::LanguageModel& language_model,
                                     pocket::MimiDecoder& decoder);
  pocket::LanguageModel::Step step();
  Progress hear_frame(pocket::Frame frame);

  pocket::MimiDecoder::Piece piece() { return {part_.decoder, part_.unheard}; }
  Progress hear_sound(std::vector<float> samples);

 private:
  struct Part {
    pocket::KvState backbone;
    pocket::CodecState decoder;
    int frames_left = 0;
    int frames_drawn = 0;
    int frames_heard = 0;  ///< That have been through Mimi.
    bool has_seen_end = false;
    std::vector<float> last_latent;
    std::vector<float> unheard;  ///< The latents that wait for Mimi.
  };

  void find_voice();
  int positions_for(const TextPart& text) const;
  int stretch_frames() const;
  std::vector<float> next_noise() const;

  PocketAssets& assets_;
  SentenceTask task_;
  std::vector<TextPart> texts_;
  std::shared_ptr<SharedVoice> voice_;
  std::shared_ptr<const pocket::Prompt> prompt_;
  int voice_positions_ = 0;
  std::size_t parts_done_ = 0;
  Part part_;
};

}  // namespace troupe::speech
