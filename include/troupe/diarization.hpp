#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "troupe/adapter.hpp"
#include "troupe/speaker_networks.hpp"
#include "troupe/transcription.hpp"

// Who spoke when. This needs the library Troupe::whisper.
namespace troupe {

/// The request kind whose payload is a `Diarization`, and whose model is the one that transcribes.
/// Its data are `Transcript` parts. Speakers are known only once all of the recording has been
/// heard, so the last part has every segment and turn, and the others tell the progress.
inline constexpr const char* diarization_kind = "diarization";

struct SpeakerCount {
  static constexpr int highest = 50;

  int least = 1;
  int most = highest;

  bool is_valid() const { return least >= 1 && least <= most && most <= highest; }
  bool operator==(const SpeakerCount&) const = default;
};

/// Reads "3", "2-5" or "auto". Throws an `Error` that says what is allowed.
SpeakerCount parse_speaker_count(std::string_view text);

struct KnownSpeaker {
  static constexpr std::size_t most = 16;          ///< In one request.
  static constexpr std::size_t longest_name = 64;  ///< In bytes.

  std::string name;
  std::shared_ptr<AudioSource> sample;  ///< Of this speaker alone. Its first 10 seconds are used.
};

struct Diarization {
  std::shared_ptr<AudioSource> audio;
  /// With none, nothing is transcribed, and the result has only turns.
  std::optional<TranscriptionOptions> transcription = TranscriptionOptions();
  SpeakerCount count;
  /// Those whose voices are heard get their names, and the others "Speaker 1" and so on.
  std::vector<KnownSpeaker> known_speakers;
  std::optional<std::string> script;  ///< As a `Transcription`'s. It needs `transcription`.
};

/// The adapter for `diarization_kind`. The runtime must also have `transcription` as its adapter
/// for `transcription_kind`, and one for `speaker_network_kind`. `speaker_model` is the
/// name or path of the network that tells voices apart.
std::shared_ptr<Adapter> make_diarization_adapter(
    std::shared_ptr<Adapter> transcription, std::string speaker_model = default_speaker_model);

}  // namespace troupe
