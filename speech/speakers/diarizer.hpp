#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "speech/speakers/windows.hpp"
#include "troupe/diarization.hpp"

namespace troupe::speech {

/// A segment of a diarization. Its outputs are those of its piece, if it has one, and then one
/// `std::vector<HeardWindow>`.
struct DiarizationTask {
  std::optional<Payload> piece;  ///< To be transcribed.
  std::vector<RecordingWindow> windows;
};

/// Cuts the known speakers' samples and then the recording into `DiarizationTask`s, and joins what
/// was heard in them into `Transcript` parts. `transcriber` reads from `audio`, or is null if no
/// text is wanted.
std::unique_ptr<Segmenter> make_diarizer(std::shared_ptr<WindowCutter> audio,
                                         std::unique_ptr<Segmenter> transcriber, SpeakerCount count,
                                         std::vector<KnownSpeaker> known_speakers);

}  // namespace troupe::speech
