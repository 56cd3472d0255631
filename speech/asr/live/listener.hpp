#pragma once

#include <functional>
#include <memory>

#include "audio/live/turn_detector.hpp"
#include "speech/vad/detector.hpp"
#include "troupe/adapter.hpp"
#include "troupe/live.hpp"

namespace troupe::speech {

/// A piece that waits counts for at least this much, so that empty ones are bounded too.
inline constexpr std::int64_t least_backlog = audio::samples_in(1);

/// The latest stretch of voice in a stream, in samples from the stream's start.
struct LatestVoice {
  std::int64_t onset = 0;
  std::int64_t end = 0;
};

/// Turns a speaker's turns into segments for a model, and its outputs into their text.
class TurnReader {
 public:
  virtual ~TurnReader() = default;

  /// A turn's sound since its last piece, up to a cut or to its end.
  virtual void add(std::int64_t turn, audio::Piece piece, bool ends_turn) = 0;
  /// The sound that has come since that last piece.
  virtual void look_at(std::int64_t turn, const audio::Piece& open, LatestVoice voice) = 0;
  /// The open turn has been cleared, and is to give no more events.
  virtual void drop(std::int64_t turn) = 0;

  /// What `cut` would give now. A reader never announces the end of the input; the listener does.
  virtual LiveSegmenter::Next next() const = 0;
  /// Whether it may yet have something to cut, without more sound.
  virtual bool is_busy() const = 0;
  /// Samples that have not been cut.
  virtual std::int64_t backlog() const = 0;
  virtual Segmenter::Cut cut(const audio::Piece& open) = 0;
  /// Gives the `text` and `done` events.
  virtual std::vector<LiveEvent> join(Payload output) = 0;
};

/// Called once the model is loaded. The options outlive the reader, and may change.
using MakeTurnReader = std::function<std::unique_ptr<TurnReader>(const LiveOptions&)>;

/// Finds the turns in live sound, and has them read. Throws an `Error` for a wrong option.
std::unique_ptr<LiveSegmenter> make_listener(LiveTranscription live, MakeTurnReader make_reader,
                                             std::shared_ptr<SpeechDetector> detector);

}  // namespace troupe::speech
