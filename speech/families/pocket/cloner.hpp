#pragma once

#include "models/pocket/language_model.hpp"
#include "models/pocket/mimi.hpp"
#include "speech/families/pocket/voice_cache.hpp"

namespace troupe::speech {

/// Computes the prompts of recordings, one at a time and a short piece in each turn. Whichever
/// sentence waits for a prompt takes the work further, so it is done once, whoever is cancelled.
class Cloner {
 public:
  /// The language model must have `backbone_pages` to spare for it.
  Cloner(const layers::Loader& loader, const pocket::Shape& shape,
         pocket::LanguageModel& language_model, VoiceCache& cache);

  static int backbone_pages(const pocket::Shape& shape);

  /// Goes on with the voice that is under way. If there is none, it starts on this one.
  void advance(const std::shared_ptr<SharedVoice>& voice,
               const std::shared_ptr<const std::string>& order);

 private:
  struct Work {
    std::shared_ptr<SharedVoice> voice;
    std::weak_ptr<const std::string> order;  ///< It expires when its request has ended.
    pocket::CodecState encoder;
    pocket::KvState backbone;
    pocket::Prompt prompt;
    int frames_done = 0;
  };

  const pocket::Shape& shape_;
  pocket::LanguageModel& language_model_;
  VoiceCache& cache_;
  pocket::MimiEncoder encoder_;
  std::unique_ptr<Work> work_;
};

}  // namespace troupe::speech
