#pragma once

#include "troupe/live.hpp"
#include "troupe/synthesis.hpp"
#include "troupe/transcript_formats.hpp"

// The members of each struct that Python sees, by their names there. `field(name, member)` is
// called for each, to read it or to write it.
namespace troupe::python {

/// A string that is `bytes` in Python.
struct Bytes {
  std::string* data;
};

void fields(Word& word, auto field) {
  field("text", word.text);
  field("start", word.start);
  field("end", word.end);
  field("probability", word.probability);
  field("is_overlapped", word.is_overlapped);
  field("is_unspoken", word.is_unspoken);
}

void fields(Token& token, auto field) {
  field("id", token.id);
  field("data", Bytes{&token.bytes});
  field("logprob", token.logprob);
}

void fields(TranscriptSegment& segment, auto field) {
  field("text", segment.text);
  field("start", segment.start);
  field("end", segment.end);
  field("words", segment.words);
  field("speaker", segment.speaker);
  field("channel", segment.channel);
  field("language", segment.language);
  field("model", segment.model);
  field("is_unspoken", segment.is_unspoken);
  field("tokens", segment.tokens);
  field("piece_start", segment.piece_start);
  field("temperature", segment.temperature);
  field("avg_logprob", segment.avg_logprob);
  field("compression_ratio", segment.compression_ratio);
  field("no_speech_prob", segment.no_speech_prob);
}

void fields(SpeakerTurn& turn, auto field) {
  field("speaker", turn.speaker);
  field("start", turn.start);
  field("end", turn.end);
}

void fields(UnscriptedSpeech& speech, auto field) {
  field("text", speech.text);
  field("start", speech.start);
  field("end", speech.end);
}

void fields(Transcript& transcript, auto field) {
  field("language", transcript.language);
  field("duration", transcript.duration);
  field("segments", transcript.segments);
  field("warnings", transcript.warnings);
  field("turns", transcript.turns);
  field("unscripted", transcript.unscripted);
  field("translated", transcript.translated);
  field("is_aligned", transcript.is_aligned);
}

void fields(SpokenWord& word, auto field) {
  field("text", word.text);
  field("start", word.start);
  field("end", word.end);
}

void fields(Sound& sound, auto field) {
  field("data", Bytes{&sound.bytes});
  field("seconds", sound.seconds);
  field("warnings", sound.warnings);
  field("words", sound.words);
}

void fields(LiveEvent& event, auto field) {
  field("kind", event.kind);
  field("turn", event.turn);
  field("time", event.time);
  field("text", event.text);
  field("language", event.language);
  field("warnings", event.warnings);
}

// The rest are keyword arguments. Those that are not given keep the defaults of C++.

void fields(Request& request, auto field) {
  field("priority", request.priority);
  field("caller", request.caller);
}

void fields(TranscriptionOptions& options, auto field) {
  field("language", options.language);
  field("translate", options.translate);
  field("prompt", options.prompt);
  field("keywords", options.keywords);
  field("temperature", options.temperature);
  field("seed", options.seed);
  field("guards", options.guards);
}

void fields(TurnSettings& turns, auto field) {
  field("follows_voice", turns.follows_voice);
  field("threshold", turns.threshold);
  field("prefix_padding_ms", turns.prefix_padding_ms);
  field("silence_duration_ms", turns.silence_duration_ms);
}

void fields(PcmFormat& format, auto field) {
  field("encoding", format.encoding);
  field("sample_rate", format.rate);
  field("channels", format.channels);
}

void fields(SynthesisOptions& options, auto field) {
  field("speaker", options.speaker);
  field("speed", options.speed);
  field("seed", options.seed);
  field("format", options.format);
  field("sample_rate", options.sample_rate);
  field("noise_scale", options.noise_scale);
  field("duration_noise_scale", options.duration_noise_scale);
  field("phonemes", options.phonemes);
  field("words", options.words);
  field("lexicon", options.lexicon);
}

void fields(CueLimits& limits, auto field) {
  field("line_width", limits.line_width);
  field("cue_lines", limits.cue_lines);
  field("min_cue_duration", limits.min_cue_duration);
  field("max_cue_duration", limits.max_cue_duration);
  field("reading_speed", limits.reading_speed);
}

// The names of each enumeration's values, in their order.

constexpr auto names_of(SoundFormat /*any*/) { return sound_format_names; }
constexpr auto names_of(LiveEvent::Kind /*any*/) { return live_event_names; }
constexpr std::array<std::string_view, 6> names_of(PcmFormat::Encoding /*any*/) {
  return {"pcm16", "pcm24", "pcm32", "float32", "ulaw", "alaw"};
}

}  // namespace troupe::python
