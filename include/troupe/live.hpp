#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "troupe/transcription.hpp"

// Sound that is pushed as it is spoken. This needs the library Troupe::live_audio, which
// Troupe::whisper brings.
namespace troupe {

/// Of sound with no header.
struct PcmFormat {
  /// Little-endian, and signed but for G.711.
  enum class Encoding { pcm16, pcm24, pcm32, float32, mu_law, a_law };

  Encoding encoding = Encoding::pcm16;
  int rate = speech_sample_rate;
  int channels = 1;  ///< 1 to 8, interleaved. They are averaged.

  bool operator==(const PcmFormat&) const = default;
};

struct TurnSettings {
  /// If not, all sound belongs to a turn, which only a commit ends.
  bool follows_voice = true;
  float threshold = 0.5F;         ///< 0 to 1: how likely it must be that a sound is speech.
  int prefix_padding_ms = 300;    ///< Kept from before the voice; at most 5000.
  int silence_duration_ms = 500;  ///< Ends a turn, and is part of it; at most 10000.
  int longest_piece_ms = 20'000;  ///< 10000 to 30000. A longer turn is decoded in several pieces.
};

struct LiveOptions {
  TranscriptionOptions transcription;
  TurnSettings turns;
  bool partial_text = true;  ///< Whisper then also gives text while a turn is still spoken.
};

/// A bounded queue from whoever has the sound to one request. No call blocks, and any may come from
/// any thread.
class LiveAudio {
 public:
  /// Throws `Error` for a format that is not supported, as does `set_format`.
  explicit LiveAudio(PcmFormat format = {}, std::size_t capacity_bytes = std::size_t{1} << 20);
  LiveAudio(const LiveAudio&) = delete;
  LiveAudio& operator=(const LiveAudio&) = delete;
  ~LiveAudio();

  // These take effect in their order. Each returns false, and does nothing, if the queue is closed
  // or has no room. If there is no room, `on_room` is called once the queue is half empty or
  // closed, on any thread; it must not block.

  /// The bytes may be split anywhere; more than the capacity at once throws `Error`.
  [[nodiscard]] bool push(std::span<const std::byte> bytes, std::function<void()> on_room = {});
  /// Ends the turn here.
  bool commit(std::function<void()> on_room = {});
  /// Drops the sound of the open turn.
  bool clear(std::function<void()> on_room = {});
  bool set_format(PcmFormat format);
  /// Wrong options fail the request.
  bool set_options(LiveOptions options);
  /// Ends the input. The request then ends, after its last text.
  void close();
  /// By `close`, or because its request has ended.
  bool is_closed() const;

  // The rest is for a `LiveSegmenter`.

  struct Part {
    enum class Then { more, commit, clear, end };

    std::vector<float> samples;          ///< Mono at `speech_sample_rate`; a few seconds at most.
    Then then = Then::more;              ///< What follows those,
    std::optional<LiveOptions> options;  ///< and any new options after that.
  };

  void on_input(std::function<void()> ring);
  /// None while the queue is empty, and after the end. Throws `Error` for a float that is no
  /// number.
  std::optional<Part> take();

 private:
  struct Queue;
  std::unique_ptr<Queue> queue_;
};

/// A payload for `transcription_kind`, whose data are `LiveEvent`s.
struct LiveTranscription {
  std::shared_ptr<LiveAudio> audio;
  LiveOptions options;
};

/// A turn is `started`, and then `stopped` and `done`, or else `cleared`. Its `text` may come at
/// any time between, and is never taken back. Turns are `done` in order.
struct LiveEvent {
  enum class Kind { started, text, stopped, done, cleared };

  Kind kind = Kind::text;
  std::int64_t turn = 0;  ///< From 0.
  /// Seconds from the stream's start: where the turn starts, or stops, or this text ends.
  double time = 0;
  std::string text;       ///< It follows the turn's text so far, with its own space before it.
  std::string language;   ///< With `done`, if it is known.
  bool by_voice = false;  ///< It was started or stopped by the voice, and not by the caller.
  /// With `done`: one for each stretch of the turn that seemed to be speech but gave no text.
  std::vector<std::string> warnings;
  std::vector<Token> tokens;  ///< Those of `text`. A lock-step model gives none.
};

/// In the order of the kinds.
inline constexpr std::array<const char*, 5> live_event_names{"started", "text", "stopped", "done",
                                                             "cleared"};

/// Throws the `Error` that a request with these options would get.
void check(const LiveOptions& options);

}  // namespace troupe
