#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "troupe/audio_source.hpp"
#include "troupe/request.hpp"
#include "troupe/transcript.hpp"

namespace troupe {

/// The request kind whose payload is a `Transcription` and whose data are `Transcript` parts.
inline constexpr const char* transcription_kind = "transcription";

enum class ChineseScript {
  as_first_heard,  ///< The script of the first Chinese text holds for the rest.
  simplified,
  traditional,
};

struct TranscriptionOptions {
  static constexpr std::size_t most_keywords = 10'000;
  static constexpr std::size_t longest_keyword = 200;  ///< In bytes.

  /// Anything that `language_code` accepts, or several with commas between, which count as
  /// `candidate_languages`. "auto" detects it for each piece; so does empty, unless the model's own
  /// settings name one.
  std::string language;
  bool translate = false;  ///< Into English.
  std::string prompt;      ///< Plain text that sets spelling and style. Its end is kept if long.
  float temperature = 0;   ///< 0 to 1, for the first attempt; it is raised after a poor decode.
  std::uint64_t seed = 0;
  /// False gives the model's own first attempt: no retry, no check for loops or non-speech, no
  /// silence left out or sound amplified, and no word's times fitted to the sound.
  bool guards = true;
  /// With no `language`, it is detected among these, if there are any.
  std::vector<std::string> candidate_languages;
  /// Writes the spoken language even if the model's own settings say to translate.
  bool no_translate = false;
  /// A language such as "zh-CN", "zh-TW" or "zh-Hant" sets this too.
  ChineseScript chinese_script = ChineseScript::as_first_heard;
  /// Names and terms to favour, of one word or several. Those that are heard come out as they are
  /// spelt here. A prompt that is only a list of ten or more terms is taken as keywords too.
  std::vector<std::string> keywords;
};

struct Transcription {
  static constexpr std::size_t longest_script = std::size_t{16} << 20;  ///< In bytes.
  static constexpr std::size_t most_script_words = 500'000;

  std::shared_ptr<AudioSource> audio;
  TranscriptionOptions options;
  /// Each of up to 16 channels is transcribed alone, as for the two sides of a call. The segments
  /// then have their `channel`, may overlap, and all come at the end.
  bool splits_channels = false;
  /// What is said, if that is known: the bytes of a file of plain text, SRT or VTT. The result then
  /// has the script's words, with their times. They all come in the last part, and the others tell
  /// the progress. A script for another recording fails with `invalid_input`.
  std::optional<std::string> script;
};

/// Reads a transcription to its end. Throws its `Error` if it failed, and returns the text so far
/// if it was cancelled.
Transcript read_transcript(Handle& handle);

/// "en" for "en", "EN", "en-US" or "english"; empty, which means detection, for "" or "auto".
/// Anything else throws an `Error` that lists the codes.
std::string language_code(std::string_view language);

/// The code of every language that some Whisper model knows.
std::vector<std::string> language_codes();

/// "english" for "en"; empty for an empty or unknown code.
std::string language_name(std::string_view code);

}  // namespace troupe
