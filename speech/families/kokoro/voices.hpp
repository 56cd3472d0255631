#pragma once

#include <span>
#include <string_view>

#include "speech/tts/voice_source.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::speech {

/// Within the folder of Kokoro's network, as on the hub.
inline constexpr const char* kokoro_weights_file = "onnx/model.onnx";
inline constexpr const char* kokoro_symbols_file = "tokenizer.json";

/// A language of Kokoro's. The name of each voice begins with the letter of its own.
struct KokoroLanguage {
  char letter;
  const char* tag;
  const char* espeak_voice;
};

/// A voice is a published name such as af_heart, a .bin file, or a blend such as
/// af_bella(2)+af_sky. Its network is the hub's, unless a file lies in the voices folder of
/// another.
VoiceSource kokoro_voices();

/// The letter of the voice's language, and then its style vectors. `options.speaker` replaces it.
std::string read_kokoro_voice(const std::string& voice, const SynthesisOptions& options,
                              const DownloadObserver& observer);

/// A view of what `read_kokoro_voice` gave.
class KokoroVoice {
 public:
  static constexpr std::size_t styles = 510;
  static constexpr std::size_t style_values = 256;

  /// Throws an `Error` for other bytes.
  explicit KokoroVoice(std::string_view bytes);

  const KokoroLanguage& language() const { return *language_; }
  /// A voice has a style for each length of line.
  std::vector<float> style_for(std::size_t phonemes) const;

 private:
  const KokoroLanguage* language_;
  std::string_view styles_;
};

}  // namespace troupe::speech
