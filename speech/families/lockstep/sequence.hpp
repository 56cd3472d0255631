#pragma once

#include <cmath>

#include "base/ascii.hpp"
#include "speech/asr/live/stream_cache.hpp"
#include "speech/families/lockstep/stream.hpp"
#include "text/token_decoder.hpp"
#include "troupe/staged_model.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {

struct LockstepAssets {
  Protocol protocol_for(const TranscriptionOptions& options) const {
    if (options.translate) throw Error(ErrorCode::invalid_input, "this model does not translate");
    if (!base::trimmed(options.prompt).empty() || !options.keywords.empty())
      throw Error(ErrorCode::invalid_input, "this model takes no prompt or keywords");
    if (options.temperature > 0)
      throw Error(ErrorCode::invalid_input, "this model takes no temperature other than 0");
    Protocol protocol(shape, options.language);
    table->require_match(shape.vocabulary, protocol.prompt);
    return protocol;
  }

  lockstep::Shape shape;
  std::shared_ptr<const text::TokenTable> table;
  audio::MelSpectrogram mel;
  std::size_t stream_bytes = 0;  ///< Of cache, for a live stream or a piece of a file.
};

/// A stream, and its text so far.
struct Hearing {
  LockstepStream stream;
  text::TokenDecoder decoder;
};

/// A sequence that runs its stream's windows, one in each step.
class LockstepSequence : public Sequence {
 public:
  virtual LockstepStream& stream() = 0;

  Progress hear(const compute::Choice& choice) {
    if (!std::isfinite(choice.logprob))
      return {.error = Error(ErrorCode::internal, "the model's output is not a number")};
    if (stream().hear(choice.token)) take(choice);
    return go_on();
  }

 protected:
  virtual void take(const compute::Choice& choice) = 0;
  virtual Payload conclude() = 0;

  Progress go_on() {
    if (stream().is_ready()) return {Need::decode};
    return {Need::nothing, {conclude()}};
  }
};

/// For a piece of a file, or a segment of a live stream. `assets` and `stream_cache` must outlive
/// it.
std::unique_ptr<LockstepSequence> open_sequence(const LockstepAssets& assets,
                                                StreamCache<Hearing>& stream_cache,
                                                Payload segment);

}  // namespace troupe::speech
