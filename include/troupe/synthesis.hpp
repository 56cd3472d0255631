#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "troupe/lexicon.hpp"
#include "troupe/request.hpp"

namespace troupe {

/// The request kind whose payload is a `Synthesis`, whose model is a voice, and whose data are
/// `Sound`s. With `Request::stream` the reply is taken to be played as it comes.
inline constexpr const char* synthesis_kind = "synthesis";

/// All are mono.
enum class SoundFormat {
  wav,  ///< 16 bits. Its header says that the length is unknown; see `set_wav_sizes`.
  pcm,  ///< 16 bits, little-endian, with no header.
  mp3,
  opus,  ///< In Ogg.
  aac,   ///< In ADTS.
  flac,
  mu_law,  ///< G.711, with no header, as is the next.
  a_law,
};

/// In the order of the formats.
inline constexpr std::array<std::string_view, 8> sound_format_names{"wav", "pcm",  "mp3",  "opus",
                                                                    "aac", "flac", "ulaw", "alaw"};
inline constexpr std::array sample_rates{8000, 16000, 22050, 24000, 32000, 44100, 48000};

struct SynthesisOptions {
  static constexpr float slowest = 0.25F;
  static constexpr float fastest = 4;
  static constexpr float most_noise = 2;

  std::string speaker;  ///< A name or a number; empty for the voice's default.
  float speed = 1;
  std::uint64_t seed = 0;
  SoundFormat format = SoundFormat::wav;
  /// One of `sample_rates`. 0 is 24,000 for pcm, 8,000 for G.711, and otherwise the voice's own. A
  /// format that lacks the rate takes the next above it.
  int sample_rate = 0;
  /// In place of the voice's own: how much its sound varies, and how much its rhythm.
  std::optional<float> noise_scale;
  std::optional<float> duration_noise_scale;
  bool phonemes = false;  ///< The text is IPA, a sentence to a line.
  bool words = false;     ///< Each `Sound` tells its words' times.
  Lexicon lexicon;        ///< Its entries go before those of the adapter's own.
};

struct Synthesis {
  static constexpr std::size_t longest_text = std::size_t{16} << 20;

  std::string text;  ///< UTF-8; plain, or Markdown.
  SynthesisOptions options;
  /// Gives a voice to clone, as troupe/voice_recording.hpp reads one, if the model can do that. It
  /// is called once, on a thread that may wait for a disk.
  std::function<std::vector<float>()> recording;
};

/// A word as it is spoken, so "5" is "five". Times are seconds from the start of the whole sound.
struct SpokenWord {
  std::string text;
  double start = 0;
  double end = 0;
};

/// The next part of one stream in the request's format.
struct Sound {
  std::string bytes;
  double seconds = 0;  ///< That went into the encoder, which may hold the last few back.
  /// If they were asked for. A word comes with the part in which it starts, or with an earlier one.
  std::vector<SpokenWord> words;
  double progress = 0;  ///< From 0 to 1: the share of the text that is in earlier parts.
  /// Such as that a sentence did not end, and was stopped. A request has at most about 100.
  std::vector<std::string> warnings;
};

// These need the library Troupe::piper.

/// Reads a synthesis to its end. Throws its `Error` if it failed, and returns the sound so far if
/// it was cancelled.
Sound read_sound(Handle& handle);
/// Adds the next part of a stream to those before it.
void append_sound(Sound& whole, const Sound& part);
/// Makes a file of all the parts of a stream, once they are joined. Only WAV changes.
void finish_sound(Sound& whole);

inline constexpr std::size_t wav_header_bytes = 44;
/// Writes the length of a finished WAV stream into its header, unless that is 4 GiB or more.
void set_wav_sizes(std::span<char, wav_header_bytes> header, std::uint64_t stream_bytes);

}  // namespace troupe
