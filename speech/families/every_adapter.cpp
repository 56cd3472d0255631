#include "speech/families/every_adapter.hpp"

#include "config/text_file.hpp"
#include "troupe/diarization.hpp"
#include "troupe/piper.hpp"
#include "troupe/synthesis.hpp"

void troupe::speech::add_every_adapter(Runtime& runtime, const Config& config) {
  const WhisperOptions& options = config.whisper;
  const auto transcription = make_whisper_adapter(options);
  runtime.add_adapter(transcription_kind, transcription);
  runtime.add_adapter(diarization_kind,
                      make_diarization_adapter(transcription, config.speaker_model));
  runtime.add_adapter(speaker_network_kind,
                      make_speaker_network_adapter({options.device, options.on_download}));
  PiperOptions speaking{options.device, options.on_download, options.on_devices};
  if (!config.lexicon.empty()) {
    constexpr std::size_t most_mib = 16;
    speaking.lexicon = parse_lexicon(config::read_whole(config.lexicon, most_mib), config.lexicon);
  }
  runtime.add_adapter(synthesis_kind, make_piper_adapter(std::move(speaking)));
}
