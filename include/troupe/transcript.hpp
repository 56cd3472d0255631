#pragma once

#include <optional>
#include <string>
#include <vector>

// All text here is valid UTF-8, and all times are seconds from the start of the recording.
namespace troupe {

struct Word {
  std::string text;  ///< With its punctuation, and the space before it if the language has one.
  double start = 0;
  double end = 0;
  float probability = 0;
  bool is_overlapped = false;  ///< Two speak at once. It is known only if speakers are.
  bool is_unspoken = false;    ///< A script's word that was not heard. It takes no time.

  bool operator==(const Word&) const = default;
};

struct Token {
  int id = 0;
  std::string bytes;  ///< May be only a part of a character.
  float logprob = 0;

  bool operator==(const Token&) const = default;
};

/// A sentence, or a stretch of speech between pauses.
struct TranscriptSegment {
  std::string text;  ///< Its words, joined as they are.
  double start = 0;
  double end = 0;
  std::vector<Word> words;  ///< At least one; in order, and never overlapping.
  std::vector<Token> tokens;
  // These describe the piece of audio that the segment was decoded from.
  double piece_start = 0;
  float temperature = 0;
  float avg_logprob = 0;
  float compression_ratio = 0;
  float no_speech_prob = 0;
  int channel = 0;       ///< From 1, if the channels were split.
  std::string language;  ///< The code of the language that is spoken in it.
  std::string model;     ///< The one that heard it: its hub name, or the name of its folder.
  std::string speaker;   ///< Of all its words, such as "Speaker 1"; empty unless it was diarized.
  /// A passage of a script of which nothing was heard. It takes no time, and has no subtitles.
  bool is_unspoken = false;

  bool operator==(const TranscriptSegment&) const = default;
};

/// A stretch in which one person speaks. Those of different speakers may overlap.
struct SpeakerTurn {
  std::string speaker;
  double start = 0;
  double end = 0;

  bool operator==(const SpeakerTurn&) const = default;
};

/// Words in a row that were heard, and that the script lacks.
struct UnscriptedSpeech {
  std::string text;
  double start = 0;
  double end = 0;

  bool operator==(const UnscriptedSpeech&) const = default;
};

/// A transcript, or the next part of one: each data chunk of a transcription holds one of these.
struct Transcript {
  /// The code of the language that is spoken for longest so far; empty while none is known.
  std::string language;
  bool translated = false;
  double duration = 0;                      ///< How far the recording has been transcribed.
  std::optional<double> expected_duration;  ///< What the input claims; for progress only.
  std::vector<TranscriptSegment> segments;
  std::vector<std::string> warnings;
  std::vector<SpeakerTurn> turns;  ///< In the order of their starts, if it was diarized.
  bool is_aligned = false;         ///< Its words are a script's, and not the model's.
  std::vector<UnscriptedSpeech> unscripted;

  /// Adds the part that follows this one.
  void append(Transcript next);
  /// The segments' texts joined, without the space before the first. A change of channel or speaker
  /// starts a line with its label, such as "Channel 2:".
  std::string text() const;
  /// The same with no speakers' labels: the text that it would have had without diarization.
  std::string text_without_speakers() const;

  bool operator==(const Transcript&) const = default;
};

}  // namespace troupe
